package bucket_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/regionwise/regionwise/awssim"
	"github.com/regionwise/regionwise/plan"
	"github.com/regionwise/regionwise/regional"
	"github.com/regionwise/regionwise/statestore/bucket"
)

func ExampleLocate() {
	ctx, pool := context.Background(), regional.New(awssim.New(nil).Config(), nil)
	spec := bucket.Spec{Scope: regional.Scope{Account: "123456789012", Region: "eu-west-1"}, Name: "acme-state", Versioning: new(true)}
	if _, err := bucket.New(pool).Apply(ctx, spec, plan.Options{Owner: "platform"}); err != nil {
		log.Fatal(err)
	}

	from := regional.Scope{Account: "123456789012", Region: "us-west-2"}
	at, err := bucket.Locate(ctx, pool, from, "acme-state")
	fmt.Println(at.Region, err)
	_, err = bucket.Locate(ctx, pool, from, "acme-typo")
	fmt.Println(errors.Is(err, plan.ErrNotFound))
	// Output:
	// eu-west-1 <nil>
	// true
}
