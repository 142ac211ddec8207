package user_test

import (
	"context"
	"fmt"
	"log"

	"github.com/regionwise/regionwise/awssim"
	"github.com/regionwise/regionwise/elasticache/user"
	"github.com/regionwise/regionwise/plan"
	"github.com/regionwise/regionwise/regional"
)

func Example() {
	ctx := context.Background()
	pool := regional.New(awssim.New(&awssim.Options{NoDelays: true}).Config(), nil)
	password := plan.Secret{Version: "2026-01", Fetch: func(context.Context) (string, error) {
		return "read-this-from-your-vault", nil
	}}
	res, err := user.New(pool).Apply(ctx, user.Spec{
		Scope: regional.Scope{Account: "123456789012", Region: "eu-west-1"},
		Name:  "checkout", AccessString: "on ~cart:* +@all", Passwords: []plan.Secret{password},
	}, plan.Options{Owner: "payments"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(res.State.Authentication, res.State.PasswordCount)
	// Output: password 1
}
