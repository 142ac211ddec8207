package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/regionwise/regionwise/validate"
)

// secrets holds the values of one apply, by their paths in the spec.
type secrets map[validate.Path]string

func (s *secrets) fetch(ctx context.Context, wanted []Secret) error {
	var l validate.List
	for _, w := range wanted {
		if _, have := (*s)[w.Path]; have {
			continue
		}
		if w.Fetch == nil {
			l.Add(w.Path, validate.Required, "has no Fetch, and a step must send its value")
			continue
		}
		value, err := w.Fetch(ctx)
		if *s == nil {
			*s = secrets{}
		}
		(*s)[w.Path] = value
		if err != nil {
			return fmt.Errorf("fetching %s: %w", w.Path, err)
		}
		if problem := w.Check(value); problem != "" {
			delete(*s, w.Path) // too short a value would blot out the message
			l.Add(w.Path, validate.Invalid, "the fetched value %s", problem)
		}
	}
	return l.Err()
}

func (s secrets) scrub(text string) string {
	for _, value := range s {
		if value != "" {
			text = strings.ReplaceAll(text, value, "[redacted]")
		}
	}
	return text
}

// redact hides the secrets that an error quotes, as AWS may of a value that it
// rejects.
func (s secrets) redact(err error) error {
	text := s.scrub(err.Error())
	if text == err.Error() {
		return err
	}
	return &redacted{text, func() error { return err }}
}

// redacted still matches its cause, but cannot be unwrapped or printed to it.
type redacted struct {
	text  string
	cause func() error
}

func (r *redacted) Error() string        { return r.text }
func (r *redacted) Is(target error) bool { return errors.Is(r.cause(), target) }
func (r *redacted) As(target any) bool   { return errors.As(r.cause(), target) }
