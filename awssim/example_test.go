package awssim_test

import (
	"context"
	"fmt"
	"log"

	"github.com/aws/aws-sdk-go-v2/service/elasticache"

	"github.com/regionwise/regionwise/awssim"
)

func Example() {
	ctx := context.Background()
	sim := awssim.New(&awssim.Options{NoDelays: true})
	client := elasticache.NewFromConfig(sim.Config())

	created, err := client.CreateReplicationGroup(ctx, &elasticache.CreateReplicationGroupInput{
		ReplicationGroupId:          new("Carts"),
		ReplicationGroupDescription: new("shopping carts"),
		CacheNodeType:               new("cache.r7g.large"),
		NumCacheClusters:            new(int32(2)),
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(*created.ReplicationGroup.Status, created.ReplicationGroup.MemberClusters)
	fmt.Println(sim.Resources())
	// Output:
	// creating [carts-001 carts-002]
	// [arn:aws:elasticache:us-east-1:123456789012:replicationgroup:carts]
}

// The reply to a create is lost, so the SDK's retry meets the resource that it made.
func ExampleSim_Intercept() {
	sim := awssim.New(nil)
	sim.Intercept(func(c awssim.Call, next func() error) error {
		if err := next(); err != nil || !c.Write {
			return err
		}
		return awssim.ErrDropped
	})

	client := elasticache.NewFromConfig(sim.Config())
	_, err := client.CreateCacheSubnetGroup(context.Background(), &elasticache.CreateCacheSubnetGroupInput{
		CacheSubnetGroupName:        new("private"),
		CacheSubnetGroupDescription: new("private subnets"),
		SubnetIds:                   []string{"subnet-0a1b2c3d"},
	})
	fmt.Println("failed:", err != nil)
	for _, c := range sim.Calls() {
		fmt.Println(c.Operation, c.Name, c.Code)
	}
	// Output:
	// failed: true
	// CreateCacheSubnetGroup private ConnectionDropped
	// CreateCacheSubnetGroup private CacheSubnetGroupAlreadyExists
}
