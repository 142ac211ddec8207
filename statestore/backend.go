package statestore

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/regionwise/regionwise/internal/s3api"
	"github.com/regionwise/regionwise/regional"
	"github.com/regionwise/regionwise/statestore/bucket"
)

// Backend is the settings of an S3 backend.
type Backend struct {
	Scope     regional.Scope `json:"scope"`
	Bucket    string         `json:"bucket"`
	LockTable string         `json:"lockTable,omitzero"`
	// LockFile is whether to lock with a file in the bucket. It is set if there is
	// no table; set it beside one to move from one way to the other.
	LockFile bool `json:"lockFile,omitzero"`
	// Encrypt is whether each write asks for encryption: with KMSKey, an ARN, or
	// else with SSE-S3. It is false where that would be weaker than the bucket's
	// own default, which then applies.
	Encrypt bool   `json:"encrypt,omitzero"`
	KMSKey  string `json:"kmsKey,omitzero"`
}

// Backend returns the backend's settings, as after a stack has applied its
// [Resources]. live is the bucket's State; with nil, the spec alone decides.
func (s Spec) Backend(live *bucket.State) *Backend {
	b := &Backend{Scope: s.Scope, Bucket: s.Bucket, LockTable: s.LockTable, LockFile: s.LockTable == "", Encrypt: true, KMSKey: s.KMSKey}
	switch {
	case live == nil || live.Encryption == bucket.EncryptionS3:
	case live.KMSKey == "" || live.DualLayer:
		b.Encrypt, b.KMSKey = false, ""
	case s.KMSKey == "":
		b.KMSKey = live.KMSKey
	}
	b.KMSKey = s3api.KeyARN(s.Scope, b.KMSKey)
	return b
}

// HCL returns the backend "s3" block, for use inside a terraform block. key is
// the path of the state in the bucket; if it is empty, init must be given one.
func (b *Backend) HCL(key string) string {
	var out strings.Builder
	line := func(name, value string) { fmt.Fprintf(&out, "  %-19s = %s\n", name, value) }
	text := func(name, value string) {
		if value != "" {
			line(name, quote(value))
		}
	}
	out.WriteString("backend \"s3\" {\n")
	text("bucket", b.Bucket)
	text("key", key)
	text("region", b.Scope.Region)
	if b.Scope.Account != "" {
		line("allowed_account_ids", "["+quote(b.Scope.Account)+"]")
	}
	if b.Encrypt {
		line("encrypt", "true")
	}
	text("kms_key_id", b.KMSKey)
	text("dynamodb_table", b.LockTable)
	if b.LockFile {
		line("use_lockfile", "true")
	}
	out.WriteString("}\n")
	return out.String()
}

// quote returns an HCL string that means s and nothing more.
func quote(s string) string {
	var out strings.Builder
	for i, r := range s {
		switch {
		case r == '"' || r == '\\':
			out.WriteString(`\` + string(r))
		case r > 0xffff && !unicode.IsPrint(r):
			fmt.Fprintf(&out, `\U%08x`, r)
		case !unicode.IsPrint(r):
			fmt.Fprintf(&out, `\u%04x`, r)
		case (r == '$' || r == '%') && strings.HasPrefix(s[i+1:], "{"):
			out.WriteString(string(r) + string(r))
		default:
			out.WriteRune(r)
		}
	}
	return `"` + out.String() + `"`
}
