package parametergroup_test

import (
	"context"
	"fmt"
	"log"

	"github.com/regionwise/regionwise/awssim"
	"github.com/regionwise/regionwise/elasticache/parametergroup"
	"github.com/regionwise/regionwise/plan"
	"github.com/regionwise/regionwise/regional"
)

func Example() {
	ctx := context.Background()
	pool := regional.New(awssim.New(&awssim.Options{NoDelays: true}).Config(), nil)
	res, err := parametergroup.New(pool).Apply(ctx, parametergroup.Spec{
		Scope: regional.Scope{Account: "123456789012", Region: "eu-west-1"},
		Name:  "lru-valkey8", Family: "valkey8", Parameters: map[string]string{"maxmemory-policy": "allkeys-lru"},
	}, plan.Options{Owner: "payments"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(res.State.Parameters["maxmemory-policy"].Value)
	// Output: allkeys-lru
}
