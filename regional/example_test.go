package regional_test

import (
	"context"
	"fmt"
	"log"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/middleware"

	"github.com/regionwise/regionwise/awssim"
	"github.com/regionwise/regionwise/regional"
)

func ExampleNewService() {
	pool := regional.New(awssim.New(nil).Config(), &regional.Options{
		Accounts: map[string]regional.Account{"222222222222": {RoleARN: "arn:aws:iam::222222222222:role/deploy"}},
	})
	identity := regional.NewService(sts.NewFromConfig)

	ctx := context.Background()
	client, err := identity.Client(ctx, pool, regional.Scope{Account: "222222222222", Region: "eu-west-1"})
	if err != nil {
		log.Fatal(err)
	}
	who, err := client.GetCallerIdentity(ctx, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(*who.Account, client.Options().Region)
	// Output: 222222222222 eu-west-1
}

// Configure reaches every client, so one middleware traces every call. With
// OpenTelemetry, call otelaws.AppendMiddlewares(&cfg.APIOptions) there instead.
func ExampleOptions_tracing() {
	trace := func(s regional.Scope, cfg *aws.Config) {
		span := middleware.InitializeMiddlewareFunc("trace",
			func(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
				out, metadata, err := next.HandleInitialize(ctx, in)
				fmt.Println(s.Region, awsmiddleware.GetServiceID(ctx), awsmiddleware.GetOperationName(ctx), err)
				return out, metadata, err
			})
		cfg.APIOptions = append(cfg.APIOptions, func(stack *middleware.Stack) error { return stack.Initialize.Add(span, middleware.After) })
	}
	pool := regional.New(awssim.New(nil).Config(), &regional.Options{Configure: trace})
	fmt.Println(pool.Home(context.Background(), "eu-west-1"))
	// Output:
	// eu-west-1 STS GetCallerIdentity <nil>
	// 123456789012/eu-west-1 <nil>
}

func ExamplePartitionOf() {
	p := regional.PartitionOf("cn-northwest-1")
	fmt.Println(p.ID, p.HomeRegion("iam"))
	// Output: aws-cn cn-north-1
}
