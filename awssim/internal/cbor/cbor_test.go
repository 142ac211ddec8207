package cbor

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestToJSON(t *testing.T) {
	got, err := ToJSON([]byte("\xa2\x61a\x83\x18\x64\x20\xf5\x61b\x9f\xf6\xff"))
	require.NoError(t, err)
	require.JSONEq(t, `{"a": [100, -1, true], "b": [null]}`, string(got))

	for _, bad := range []string{"", "\x62a", "\x9f", "\xa1\x01\x01", "\x01\x01", "\x41a", "\x1c", strings.Repeat("\x81", 99) + "\x01"} {
		_, err := ToJSON([]byte(bad))
		require.Error(t, err, "%q", bad)
	}
}

func FuzzRoundTrip(f *testing.F) {
	f.Add([]byte("\xa2\x61a\x83\x1a\x01\x00\x00\x00\x38\x63\xf4\x61b\x9f\xf6\xff"))
	f.Fuzz(func(t *testing.T, item []byte) {
		doc, err := ToJSON(item)
		if err != nil {
			return
		}
		item, err = FromJSON(doc)
		if err != nil {
			return // an integer beyond 64 signed bits
		}
		again, err := ToJSON(item)
		require.NoError(t, err)
		require.JSONEq(t, string(doc), string(again))
	})
}
