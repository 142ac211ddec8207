package tagindex_test

import (
	"context"
	"fmt"
	"log"

	"github.com/regionwise/regionwise/awssim"
	"github.com/regionwise/regionwise/elasticache/subnetgroup"
	"github.com/regionwise/regionwise/plan"
	"github.com/regionwise/regionwise/regional"
	"github.com/regionwise/regionwise/stack"
	"github.com/regionwise/regionwise/tagindex"
)

func Example() {
	ctx, sim := context.Background(), awssim.New(nil)
	pool := regional.New(sim.Config(), nil)
	subnets := subnetgroup.New(pool)

	s := stack.Stack{TagIndex: tagindex.New(pool)}
	for i := range 50 {
		s.Add(subnets.Resource(subnetgroup.Spec{
			Scope: regional.Scope{Account: "123456789012", Region: "eu-west-1"}, Name: fmt.Sprint("team-", i), SubnetIDs: []string{"subnet-0a"},
		}))
	}
	if _, err := s.Apply(ctx, plan.Options{Owner: "platform"}); err != nil {
		log.Fatal(err)
	}

	sim.ResetCalls()
	set, err := s.Plan(ctx, plan.Options{Owner: "platform"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(set.Empty(), len(sim.Calls()), "calls")
	// Output: true 2 calls
}
