package subnetgroup_test

import (
	"context"
	"fmt"
	"log"

	"github.com/regionwise/regionwise/awssim"
	"github.com/regionwise/regionwise/elasticache/subnetgroup"
	"github.com/regionwise/regionwise/plan"
	"github.com/regionwise/regionwise/regional"
)

func Example() {
	ctx := context.Background()
	pool := regional.New(awssim.New(&awssim.Options{NoDelays: true}).Config(), nil)
	res, err := subnetgroup.New(pool).Apply(ctx, subnetgroup.Spec{
		Scope: regional.Scope{Account: "123456789012", Region: "eu-west-1"},
		Name:  "private", SubnetIDs: []string{"subnet-0b", "subnet-0a"},
	}, plan.Options{Owner: "payments"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(res.Action, res.State.SubnetIDs)
	// Output: create [subnet-0a subnet-0b]
}
