package usergroup_test

import (
	"context"
	"fmt"
	"log"

	"github.com/regionwise/regionwise/awssim"
	"github.com/regionwise/regionwise/elasticache/usergroup"
	"github.com/regionwise/regionwise/plan"
	"github.com/regionwise/regionwise/regional"
)

func Example() {
	ctx := context.Background()
	pool := regional.New(awssim.New(&awssim.Options{NoDelays: true}).Config(), nil)
	res, err := usergroup.New(pool).Apply(ctx, usergroup.Spec{
		Scope: regional.Scope{Account: "123456789012", Region: "eu-west-1"},
		Name:  "apps", Users: []string{"default"},
	}, plan.Options{Owner: "payments"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(res.State.Engine, res.State.Users)
	// Output: redis [default]
}
