package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRunPrintsItsURLAndServes(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	out, stdout := io.Pipe()
	done := make(chan error, 1)
	go func() {
		err := run(ctx, []string{"-speed", "600"}, stdout, io.Discard)
		stdout.CloseWithError(err)
		done <- err
	}()
	line, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	require.Regexp(t, `^http://127\.0\.0\.1:\d+\n$`, line)

	req, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSpace(line)+"/_awssim/calls", http.NoBody)
	require.NoError(t, err)
	resp, err := http.DefaultClient.Do(req)
	require.NoError(t, err)
	require.NoError(t, resp.Body.Close())
	require.Equal(t, http.StatusOK, resp.StatusCode)
	cancel()
	require.NoError(t, <-done)
}

func TestRunRefusesBadArguments(t *testing.T) {
	for _, arg := range []string{"-speed=-1", "-nope", "stray"} {
		require.Error(t, run(t.Context(), []string{arg}, io.Discard, io.Discard), arg)
	}
}
