package bucket

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// tlsSid names the statement that the library adds.
const tlsSid = "RegionwiseRequireTLS"

// policy is a bucket policy whose statements stay as their authors wrote them.
type policy struct {
	Version   string `json:",omitempty"`
	ID        string `json:"Id,omitempty"`
	Statement oneOrMore[json.RawMessage]
}

// oneOrMore is a list that may be written as its only element.
type oneOrMore[T any] []T

func (l *oneOrMore[T]) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("[")) {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]T)(l))
}

// statement is as much of one as it takes to recognise a demand for TLS.
type statement struct {
	Sid, Effect      string
	Principal        json.RawMessage
	Action, Resource oneOrMore[string]
	Condition        map[string]map[string]oneOrMore[json.RawMessage]
}

func parsePolicy(text string) (policy, error) {
	var p policy
	if err := json.Unmarshal([]byte(text), &p); err != nil {
		return policy{}, fmt.Errorf("reading the bucket's policy: %w", err)
	}
	return p, nil
}

// requiresTLS reports whether plain HTTP is denied to everybody, on the bucket
// and on all its objects, by one statement or by two.
func (p policy) requiresTLS(arn string) bool {
	var bucket, objects bool
	for _, raw := range p.Statement {
		var s statement
		if json.Unmarshal(raw, &s) != nil || !s.deniesPlainHTTP() {
			continue
		}
		for _, r := range s.Resource {
			prefix, wild := strings.CutSuffix(r, "*")
			bucket = bucket || r == arn || wild && strings.HasPrefix(arn, prefix)
			objects = objects || wild && strings.HasPrefix(arn+"/", prefix)
		}
	}
	return bucket && objects
}

func (s statement) deniesPlainHTTP() bool {
	all := func(action string) bool { return action == "*" || strings.EqualFold(action, "s3:*") }
	if s.Effect != "Deny" || !s.namesEverybody() || !slices.ContainsFunc(s.Action, all) || len(s.Condition) != 1 {
		return false
	}
	// Any further condition would leave some requests out.
	for _, operator := range []string{"Bool", "BoolIfExists"} {
		for key, values := range s.Condition[operator] {
			return len(s.Condition[operator]) == 1 && strings.EqualFold(key, "aws:SecureTransport") &&
				len(values) == 1 && strings.EqualFold(strings.Trim(string(values[0]), `"`), "false")
		}
	}
	return false
}

func (s statement) namesEverybody() bool {
	var by struct{ AWS oneOrMore[string] }
	return string(s.Principal) == `"*"` || json.Unmarshal(s.Principal, &by) == nil && slices.Contains(by.AWS, "*")
}

// withTLS returns the policy with the library's statement, in place of any
// edited one of its name.
func (p policy) withTLS(arn string) (string, error) {
	own, err := json.Marshal(statement{
		Sid: tlsSid, Effect: "Deny", Principal: json.RawMessage(`"*"`), Action: []string{"s3:*"}, Resource: []string{arn, arn + "/*"},
		Condition: map[string]map[string]oneOrMore[json.RawMessage]{"Bool": {"aws:SecureTransport": {json.RawMessage(`"false"`)}}},
	})
	if err != nil {
		return "", err
	}
	p.Statement = append(slices.DeleteFunc(slices.Clone(p.Statement), func(raw json.RawMessage) bool {
		var s struct{ Sid string }
		return json.Unmarshal(raw, &s) == nil && s.Sid == tlsSid
	}), own)
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err = encoder.Encode(p)
	return strings.TrimSpace(text.String()), err
}
