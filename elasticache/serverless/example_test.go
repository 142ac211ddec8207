package serverless_test

import (
	"context"
	"fmt"
	"log"

	"github.com/regionwise/regionwise/awssim"
	"github.com/regionwise/regionwise/elasticache"
	"github.com/regionwise/regionwise/elasticache/serverless"
	"github.com/regionwise/regionwise/plan"
	"github.com/regionwise/regionwise/regional"
)

func Example() {
	ctx := context.Background()
	pool := regional.New(awssim.New(&awssim.Options{NoDelays: true}).Config(), nil)
	res, err := serverless.New(pool).Apply(ctx, serverless.Spec{
		Scope: regional.Scope{Account: "123456789012", Region: "eu-west-1"},
		Name:  "carts", Engine: elasticache.Valkey, MajorEngineVersion: "8", Limits: &serverless.Limits{MaxStorageGB: 10},
	}, plan.Options{Owner: "payments"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(res.State.Status, res.State.Endpoints.Primary.Port)
	// Output: available 6379
}
