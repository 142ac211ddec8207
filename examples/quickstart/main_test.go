package main

import (
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestQuickstart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		require.NoError(t, start(t.Context(), &out, false, ""))
		for _, want := range []string{
			"Plan: 3 to create", "222222222222/ap-southeast-2", "creating", "Plan: 3 to update", "Plan: 3 unchanged.", "primary quickstart.", "Plan: 3 to delete",
		} {
			assert.Contains(t, out.String(), want)
		}
		assert.Regexp(t, `delete +done\n$`, out.String())
	})
}
