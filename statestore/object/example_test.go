package object_test

import (
	"context"
	"fmt"
	"log"

	"github.com/regionwise/regionwise/awssim"
	"github.com/regionwise/regionwise/plan"
	"github.com/regionwise/regionwise/regional"
	"github.com/regionwise/regionwise/statestore/bucket"
	"github.com/regionwise/regionwise/statestore/object"
)

func ExampleClient_Apply() {
	ctx, pool := context.Background(), regional.New(awssim.New(nil).Config(), nil)
	options := plan.Options{Owner: "platform"}
	ireland := regional.Scope{Account: "123456789012", Region: "eu-west-1"}
	if _, err := bucket.New(pool).Apply(ctx, bucket.Spec{Scope: ireland, Name: "acme-state"}, options); err != nil {
		log.Fatal(err)
	}

	// A caller who works in Oregon need not know where the bucket is.
	result, err := object.New(pool).Apply(ctx, object.Spec{
		Scope:  regional.Scope{Account: "123456789012", Region: "us-west-2"},
		Bucket: "acme-state", Key: "clusters/oregon.yaml", Content: new("replicas: 2\n"),
	}, options)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Action, result.State.Name, "in", result.State.BucketRegion)
	// Output: create acme-state/clusters/oregon.yaml in eu-west-1
}
