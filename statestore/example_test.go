package statestore_test

import (
	"context"
	"fmt"
	"log"

	"github.com/regionwise/regionwise/awssim"
	"github.com/regionwise/regionwise/plan"
	"github.com/regionwise/regionwise/regional"
	"github.com/regionwise/regionwise/statestore"
)

func ExampleBootstrap() {
	pool := regional.New(awssim.New(&awssim.Options{NoDelays: true}).Config(), nil)
	backend, err := statestore.Bootstrap(context.Background(), pool, statestore.Spec{
		Scope:  regional.Scope{Account: "123456789012", Region: "eu-west-1"},
		Bucket: "acme-state", LockTable: "acme-locks",
	}, plan.Options{Owner: "platform"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(backend.HCL("payments.tfstate"))
	// Output:
	// backend "s3" {
	//   bucket              = "acme-state"
	//   key                 = "payments.tfstate"
	//   region              = "eu-west-1"
	//   allowed_account_ids = ["123456789012"]
	//   encrypt             = true
	//   dynamodb_table      = "acme-locks"
	// }
}

func ExamplePlan() {
	pool := regional.New(awssim.New(nil).Config(), nil)
	set, err := statestore.Plan(context.Background(), pool, statestore.Spec{
		Scope: regional.Scope{Account: "123456789012", Region: "eu-west-1"}, Bucket: "acme-state",
	}, plan.Options{Owner: "platform"})
	if err != nil {
		log.Fatal(err)
	}
	for _, step := range set.Plans[0].Steps {
		fmt.Println(step.ID)
	}
	// Output:
	// create
	// block-public-access
	// versioning
	// encryption
	// require-tls
}
