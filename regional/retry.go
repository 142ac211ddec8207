package regional

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go/middleware"

	"github.com/regionwise/regionwise/internal/retried"
)

// throttledAttempts bounds a call that is throttled every time, at about a
// quarter of an hour.
const throttledAttempts = 100

// retryer serves all clients of one scope. Throttles slow the service's pacer
// and are tried again outside the retry budget; all else is left to the SDK's
// retryer, of which each service has its own.
type retryer struct {
	aws.Retryer // answers what does not depend on the service
	build       func() aws.Retryer
	attempts    int

	mu       sync.Mutex
	services map[string]*serviceRetry
}

type serviceRetry struct {
	aws.Retryer
	pacer *pacer
}

type failuresKey struct{}

// countFailures gives each call a count of its failed attempts. The SDK's own
// count includes the throttled ones.
func countFailures(stack *middleware.Stack) error {
	const id = "regionwise.CountFailures"
	if _, found := stack.Initialize.Get(id); found {
		return nil
	}
	return stack.Initialize.Add(middleware.InitializeMiddlewareFunc(id,
		func(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
			return next.HandleInitialize(context.WithValue(ctx, failuresKey{}, new(0)), in)
		}), middleware.After)
}

func newRetryer(cfg aws.Config) *retryer {
	r := &retryer{build: cfg.Retryer, attempts: cfg.RetryMaxAttempts, services: map[string]*serviceRetry{}}
	if r.build == nil {
		r.build = func() aws.Retryer { return retry.NewStandard() }
	}
	if r.Retryer = r.build(); r.attempts == 0 {
		r.attempts = r.Retryer.MaxAttempts()
	}
	return r
}

func (r *retryer) service(ctx context.Context) *serviceRetry {
	id := awsmiddleware.GetServiceID(ctx)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.services[id] == nil {
		r.services[id] = &serviceRetry{Retryer: r.build(), pacer: newPacer()}
	}
	return r.services[id]
}

func (r *retryer) MaxAttempts() int { return max(r.attempts, throttledAttempts) }

func (r *retryer) IsErrorRetryable(err error) bool {
	return retried.Throttled(err) || r.Retryer.IsErrorRetryable(err)
}

func (r *retryer) RetryDelay(attempt int, err error) (time.Duration, error) {
	if retried.Throttled(err) {
		return rand.N(min(100*time.Millisecond<<min(attempt, 8), 20*time.Second)), nil //nolint:gosec // jitter
	}
	return r.Retryer.RetryDelay(attempt, err)
}

func (r *retryer) GetRetryToken(ctx context.Context, err error) (func(error) error, error) {
	if retried.Throttled(err) {
		return func(error) error { return nil }, nil
	}
	if failed, ok := ctx.Value(failuresKey{}).(*int); ok {
		if *failed++; r.attempts > 0 && *failed >= r.attempts {
			return nil, fmt.Errorf("gave up after %d attempts", *failed)
		}
	}
	retried.Note(ctx)
	return r.service(ctx).GetRetryToken(ctx, err)
}

func (r *retryer) GetAttemptToken(ctx context.Context) (func(error) error, error) {
	s := r.service(ctx)
	report, err := s.pacer.wait(ctx)
	if err != nil {
		return nil, err
	}
	var release func(error) error
	if v2, ok := s.Retryer.(aws.RetryerV2); !ok {
		release = s.GetInitialToken()
	} else if release, err = v2.GetAttemptToken(ctx); err != nil {
		return nil, err
	}
	return func(err error) error {
		report(retried.Throttled(err))
		return release(err)
	}, nil
}
