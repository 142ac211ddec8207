// Package retried sorts out failures of the SDK's calls, and tells the caller
// of a write whether an earlier attempt at it may have taken effect.
package retried

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go"
)

type key struct{}

// Watch returns a context for a write, and a flag that is set if the write was
// repeated after an attempt whose outcome is unknown.
func Watch(ctx context.Context) (context.Context, *atomic.Bool) {
	flag := new(atomic.Bool)
	return context.WithValue(ctx, key{}, flag), flag
}

// Note records such a repeat.
func Note(ctx context.Context) {
	if flag, ok := ctx.Value(key{}).(*atomic.Bool); ok {
		flag.Store(true)
	}
}

// Code returns the error code that AWS answered with, or "".
func Code(err error) string {
	if fault, ok := errors.AsType[smithy.APIError](err); ok {
		return fault.ErrorCode()
	}
	return ""
}

// Throttled reports whether AWS turned a call away for its rate.
func Throttled(err error) bool {
	code := Code(err)
	_, known := retry.DefaultThrottleErrorCodes[code]
	return known || code == "APICallRateForCustomerExceeded"
}

// Transient reports whether the same call may well succeed a little later.
func Transient(err error) bool {
	return Throttled(err) || retry.IsErrorRetryables(retry.DefaultRetryables).IsErrorRetryable(err).Bool()
}

// Denied reports whether permissions forbade a call.
func Denied(err error) bool {
	code := Code(err)
	return code == "AccessDenied" || code == "AccessDeniedException"
}
