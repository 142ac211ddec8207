package regional_test

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	ec "github.com/aws/aws-sdk-go-v2/service/elasticache"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regionwise/regionwise/awssim"
	"github.com/regionwise/regionwise/regional"
)

const (
	home       = awssim.DefaultAccount
	staging    = "222222222222"
	production = "333333333333"
)

var caches = regional.NewService(ec.NewFromConfig)

func chained() *regional.Options {
	return &regional.Options{Accounts: map[string]regional.Account{
		staging:    {RoleARN: "arn:aws:iam::222222222222:role/deploy", ExternalID: "shared-id"},
		production: {RoleARN: "arn:aws:iam::333333333333:role/deploy", Via: staging},
	}}
}

func call(ctx context.Context, p *regional.Pool, account, region string) error {
	c, err := caches.Client(ctx, p, regional.Scope{Account: account, Region: region})
	if err == nil {
		_, err = c.DescribeReplicationGroups(ctx, nil)
	}
	return err
}

func calls(sim *awssim.Sim, operation string) []awssim.Call {
	return slices.DeleteFunc(sim.Calls(), func(c awssim.Call) bool { return c.Operation != operation })
}

func simulate(t *testing.T, opts *awssim.Options, test func(*testing.T, *awssim.Sim)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(t, awssim.New(opts)) })
}

func TestManyCallersShareOneRefreshPerAccount(t *testing.T) {
	simulate(t, nil, func(t *testing.T, sim *awssim.Sim) {
		p := regional.New(sim.Config(), chained())
		require.Empty(t, sim.Calls(), "New does no I/O")
		var callers sync.WaitGroup
		for i := range 60 {
			callers.Go(func() {
				assert.NoError(t, call(t.Context(), p, production, []string{"us-east-1", "eu-west-1", "ap-south-1"}[i%3]))
			})
		}
		callers.Wait()
		assumed := calls(sim, "AssumeRole")
		require.Len(t, assumed, 2)
		assert.Equal(t, []string{home, staging}, []string{assumed[0].Account, assumed[1].Account})
		assert.Equal(t, "shared-id", assumed[0].Params.Get("ExternalId"))
		assert.Equal(t, production, calls(sim, "DescribeReplicationGroups")[0].Account)

		scope := regional.Scope{Account: production, Region: "us-east-1"}
		a, _ := caches.Client(t.Context(), p, scope)
		b, _ := caches.Client(t.Context(), p, scope)
		assert.Same(t, a, b)
	})
}

func TestCredentialsOutlastALongWaitAndTheRegionThatIssuedThem(t *testing.T) {
	simulate(t, nil, func(t *testing.T, sim *awssim.Sim) {
		p := regional.New(sim.Config(), chained())
		require.NoError(t, call(t.Context(), p, production, "us-east-1"))
		require.NoError(t, call(t.Context(), p, production, "eu-west-1"))
		sim.SetRegionDown("us-east-1", true)
		for range 180 {
			time.Sleep(time.Minute)
			var both sync.WaitGroup
			both.Go(func() { assert.Error(t, call(t.Context(), p, production, "us-east-1")) })
			both.Go(func() { assert.NoError(t, call(t.Context(), p, production, "eu-west-1")) })
			both.Wait()
		}
		for _, c := range sim.Calls() {
			assert.NotEqual(t, "ExpiredToken", c.Code)
		}
	})
}

func TestRevokedRoleStopsAtOnceAndIsNotCached(t *testing.T) {
	simulate(t, nil, func(t *testing.T, sim *awssim.Sim) {
		p, undo := regional.New(sim.Config(), chained()), sim.Deny("sts:AssumeRole")
		require.ErrorContains(t, call(t.Context(), p, staging, "us-east-1"), "role/deploy")
		assert.Empty(t, calls(sim, "DescribeReplicationGroups"), "there is no fallback to other credentials")
		undo()
		assert.NoError(t, call(t.Context(), p, staging, "us-east-1"))
	})
}

func TestPlainErrors(t *testing.T) {
	accounts := map[string]regional.Account{
		"000000000001": {RoleARN: "arn:aws:iam::222222222222:role/deploy"},
		"000000000002": {RoleARN: "arn:aws:iam::000000000002:role/a", Via: "000000000003"},
		"000000000003": {RoleARN: "arn:aws:iam::000000000003:role/b", Via: "000000000002"},
		"000000000004": {RoleARN: "deploy"},
		"000000000005": {Credentials: credentials.NewStaticCredentialsProvider(staging, "secret", "")},
		staging:        {RoleARN: "arn:aws:iam::222222222222:role/deploy"},
	}
	for _, c := range []struct {
		account, region, text string
		is                    error
	}{
		{home, "us-east-1a", `is an availability zone; its region is "us-east-1"`, nil},
		{home, "US-EAST-1", "lower case", nil},
		{home, "cn-north-1", "partition aws-cn", regional.ErrWrongPartition},
		{staging, "us-gov-west-1", "partition aws-us-gov", regional.ErrWrongPartition},
		{home, "ap-east-1", "opt-in", regional.ErrRegionDisabled},
		{staging, "ap-east-1", "opt-in", regional.ErrRegionDisabled},
		{production, "us-east-1", "belong to account " + home, regional.ErrWrongAccount},
		{"000000000001", "us-east-1", "another account's", regional.ErrWrongAccount},
		{"000000000002", "us-east-1", "cycle", nil},
		{"000000000004", "us-east-1", "accounts[000000000004].roleARN", nil},
		{"000000000005", "us-east-1", "belong to account " + staging, regional.ErrWrongAccount},
	} {
		t.Run(c.account+" "+c.region, func(t *testing.T) {
			simulate(t, nil, func(t *testing.T, sim *awssim.Sim) {
				err := call(t.Context(), regional.New(sim.Config(), &regional.Options{Accounts: accounts}), c.account, c.region)
				require.ErrorContains(t, err, c.text)
				if c.is != nil {
					assert.ErrorIs(t, err, c.is)
				}
			})
		})
	}
	_, err := regional.New(aws.Config{}, nil).Home(t.Context(), "us-east-1")
	assert.ErrorContains(t, err, "no Credentials")
}

func TestRegionThatIsNewToUs(t *testing.T) {
	simulate(t, nil, func(t *testing.T, sim *awssim.Sim) {
		sim.SetRegionEnabled("eu-future-9", true)
		assert.NoError(t, call(t.Context(), regional.New(sim.Config(), nil), home, "eu-future-9"))
	})
}

func TestOneConnectionPool(t *testing.T) {
	var connections atomic.Int32
	sim := awssim.New(nil)
	server := httptest.NewUnstartedServer(sim)
	server.Config.ConnState = func(_ net.Conn, s http.ConnState) {
		if s == http.StateNew {
			connections.Add(1)
		}
	}
	server.Start()
	defer server.Close()
	p := regional.New(aws.Config{Credentials: sim.Config().Credentials, BaseEndpoint: &server.URL, DefaultsMode: aws.DefaultsModeStandard}, chained())
	const rounds = 20
	for i := range rounds {
		require.NoError(t, call(t.Context(), p, []string{home, staging}[i%2], []string{"us-east-1", "us-east-2", "eu-west-1", "eu-west-2", "ap-south-1"}[i%5]))
	}
	assert.Less(t, connections.Load(), int32(5), "ten clients and STS share their connections")
}

func TestThrottlingSlowsOneScopeAndFailsNothing(t *testing.T) {
	simulate(t, &awssim.Options{RateLimit: 5}, func(t *testing.T, sim *awssim.Sim) {
		p, start := regional.New(sim.Config(), nil), time.Now()
		var callers sync.WaitGroup
		for range 16 {
			callers.Go(func() {
				for range 50 {
					assert.NoError(t, call(t.Context(), p, home, "us-east-1"))
				}
			})
		}
		time.Sleep(10 * time.Second)
		before := time.Now()
		for range 4 {
			require.NoError(t, call(t.Context(), p, home, "eu-west-1"))
		}
		assert.Zero(t, time.Since(before), "there is no pacing where AWS has not pushed back")
		callers.Wait()
		assert.Less(t, len(calls(sim, "DescribeReplicationGroups")), 880)
		assert.Less(t, time.Since(start), 200*time.Second, "160 s is the least that the limit allows")
	})
}

func TestOtherFaultsKeepTheSDKsAttempts(t *testing.T) {
	simulate(t, nil, func(t *testing.T, sim *awssim.Sim) {
		p := regional.New(sim.Config(), nil)
		require.NoError(t, call(t.Context(), p, home, "us-east-1"))
		sim.ResetCalls()
		sim.Intercept(func(awssim.Call, func() error) error { return &awssim.Fault{Code: "InternalFailure", Status: 500} })
		require.ErrorContains(t, call(t.Context(), p, home, "us-east-1"), "InternalFailure")
		assert.Len(t, sim.Calls(), 3)
	})
}

func TestRegions(t *testing.T) {
	for zone, region := range map[string]string{
		"us-east-2a": "us-east-2", "us-west-2-lax-1a": "us-west-2", "us-east-1-wl1-bos-wlz-1": "us-east-1", "us-gov-west-1b": "us-gov-west-1",
		"use1-az1": "", "us-east-1": "", "ap-southeast-10": "",
	} {
		got, err := regional.RegionOfZone(zone)
		assert.Equal(t, region, got)
		assert.Equal(t, region == "", err != nil, zone)
	}
	for arn, region := range map[string]string{"arn:aws:acm:us-east-1:1:certificate/x": "us-east-1", "arn:aws:s3:::bucket": "", "bucket": ""} {
		got, err := regional.RegionOfARN(arn)
		assert.Equal(t, region, got)
		assert.Equal(t, region == "", err != nil, arn)
	}
	for region, want := range map[string]string{
		"eu-west-1": "aws us-east-1 us-east-1", "cn-north-1": "aws-cn cn-north-1 cn-northwest-1", "us-gov-east-1": "aws-us-gov us-gov-west-1 us-gov-west-1",
		"us-isob-east-1": "aws-iso-b us-isob-east-1 us-isob-east-1", "eusc-de-east-1": "aws-eusc eusc-de-east-1 eusc-de-east-1",
	} {
		p := regional.PartitionOf(region)
		assert.Equal(t, want, p.ID+" "+p.HomeRegion("iam")+" "+p.HomeRegion("route53"))
		assert.NoError(t, regional.Scope{Account: home, Region: region}.Validate())
	}
}

func FuzzRegions(f *testing.F) {
	for _, seed := range []string{"us-east-1", "us-west-2-lax-1a", "fips-us-east-1", "arn:aws:s3:eu-west-1::x", "us-east-1\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		valid := func(region string) bool { return regional.Scope{Account: home, Region: region}.Validate() == nil }
		assert.NotEmpty(t, regional.PartitionOf(s).ID)
		if region, err := regional.RegionOfZone(s); err == nil {
			assert.True(t, valid(region) && !valid(s) && strings.HasPrefix(s, region))
		}
		if region, err := regional.RegionOfARN(s); err == nil {
			assert.True(t, valid(region))
		}
		if valid(s) {
			assert.Equal(t, s, url.PathEscape(s), "a region becomes part of a host name")
		}
	})
}
