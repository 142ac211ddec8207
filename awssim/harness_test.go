package awssim_test

import (
	"errors"
	"net/url"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/elasticache"
	"github.com/aws/aws-sdk-go-v2/service/elasticache/types"
	"github.com/aws/smithy-go"
	"github.com/stretchr/testify/require"

	"github.com/regionwise/regionwise/awssim"
	"github.com/regionwise/regionwise/awssim/internal/query"
)

const (
	homeAccount = awssim.DefaultAccount
	homeRegion  = "us-east-1"
	cacheARN    = "arn:aws:elasticache:us-east-1:123456789012:"
	firstToken  = "first-token-0123456789"
	nextToken   = "second-token-0123456789"
)

// world drives a simulator through the real SDK with one-line calls, such as
// "DeleteUser UserId=ann". Values are URL-encoded, and a later one wins.
type world struct {
	*testing.T
	sim    *awssim.Sim
	client *elasticache.Client
}

// shorthand expands the calls that most tests start from. The replication group is always g.
var shorthand = strings.NewReplacer(
	"$group", "CreateReplicationGroup ReplicationGroupId=g ReplicationGroupDescription=d CacheNodeType=cache.r7g.large",
	"$modify", "ModifyReplicationGroup ReplicationGroupId=g ApplyImmediately=true",
	"$defer", "ModifyReplicationGroup ReplicationGroupId=g",
	"$delete", "DeleteReplicationGroup ReplicationGroupId=g",
	"$shards", "ModifyReplicationGroupShardConfiguration ReplicationGroupId=g ApplyImmediately=true",
	"$more", "IncreaseReplicaCount ReplicationGroupId=g ApplyImmediately=true",
	"$fewer", "DecreaseReplicaCount ReplicationGroupId=g ApplyImmediately=true",
	"$ha", "NumCacheClusters=2 AutomaticFailoverEnabled=true",
	"$sharded", "NumNodeGroups=2 ReplicasPerNodeGroup=1 AutomaticFailoverEnabled=true",
	"$tls", "TransitEncryptionEnabled=true",
	"$token", "AuthToken="+firstToken,
	"$subnets", "CreateCacheSubnetGroup CacheSubnetGroupName=net CacheSubnetGroupDescription=d SubnetIds.m.1=subnet-a",
	"$params", "CreateCacheParameterGroup CacheParameterGroupName=p CacheParameterGroupFamily=redis7 Description=d",
	"$set", "ModifyCacheParameterGroup CacheParameterGroupName=p",
	"$name", "ParameterNameValues.m.1.ParameterName",
	"$value", "ParameterNameValues.m.1.ParameterValue",
	"$user", "CreateUser UserId=u UserName=u Engine=redis AccessString=on",
	"$password", "Passwords.m.1="+firstToken,
	"$team", "CreateUserGroup UserGroupId=team Engine=redis UserIds.m.1=default",
	"$serverless", "CreateServerlessCache ServerlessCacheName=s Engine=valkey",
	"$memcached", "CreateCacheCluster CacheClusterId=c Engine=memcached CacheNodeType=cache.t4g.small NumCacheNodes=2",
	"$redis", "CreateCacheCluster CacheClusterId=c Engine=redis CacheNodeType=cache.r7g.large NumCacheNodes=1",
	"$global", "CreateGlobalReplicationGroup GlobalReplicationGroupIdSuffix=world PrimaryReplicationGroupId=g",
	"$world", "GlobalReplicationGroupId=ldgnf-world",
	"$join", "CreateReplicationGroup ReplicationGroupId=g ReplicationGroupDescription=d GlobalReplicationGroupId=ldgnf-world",
	"$slowlog", "LogDeliveryConfigurations.m.1.LogType=slow-log LogDeliveryConfigurations.m.1.LogFormat=json "+
		"LogDeliveryConfigurations.m.1.DestinationType=cloudwatch-logs LogDeliveryConfigurations.m.1.DestinationDetails.CloudWatchLogsDetails.LogGroup=logs",
)

func inWorld(t *testing.T, opts *awssim.Options, test func(w *world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		sim := awssim.New(opts)
		test(&world{t, sim, elasticache.NewFromConfig(sim.Config(), func(o *elasticache.Options) { o.Retryer = aws.NopRetryer{} })})
	})
}

// try makes one call. A leading "@region " sends it to that region.
func (w *world) try(line string) (any, error) {
	w.Helper()
	words, region := strings.Fields(shorthand.Replace(line)), homeRegion
	if name, ok := strings.CutPrefix(words[0], "@"); ok {
		words, region = words[1:], name
	}
	form, err := url.ParseQuery(strings.Join(words[1:], "&"))
	require.NoError(w, err)
	for key, values := range form {
		form[key] = values[len(values)-1:]
	}
	method := reflect.ValueOf(w.client).MethodByName(words[0])
	in := reflect.New(method.Type().In(1).Elem())
	require.NoError(w, query.Decode(form, in.Interface()))
	results := method.Call([]reflect.Value{reflect.ValueOf(w.Context()), in, reflect.ValueOf(func(o *elasticache.Options) { o.Region = region })})
	err, _ = reflect.TypeAssert[error](results[1])
	return results[0].Interface(), err
}

// do makes calls that must succeed.
func (w *world) do(lines ...string) {
	w.Helper()
	for _, line := range lines {
		_, err := w.try(line)
		require.NoError(w, err, line)
	}
}

// settle is do with time for each change to finish.
func (w *world) settle(lines ...string) {
	w.Helper()
	for _, line := range lines {
		w.do(line)
		time.Sleep(30 * time.Minute)
	}
}

func (w *world) refused(code, line string) {
	w.Helper()
	_, err := w.try(line)
	require.Equal(w, code, codeOf(err), "%s: %v", line, err)
}

func codeOf(err error) string {
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		return api.ErrorCode()
	}
	return ""
}

func ask[Out any](w *world, line string) *Out {
	w.Helper()
	v, err := w.try(line)
	require.NoError(w, err, line)
	out, ok := v.(*Out)
	require.True(w, ok, line)
	return out
}

func (w *world) groupIn(region string) types.ReplicationGroup {
	w.Helper()
	return ask[elasticache.DescribeReplicationGroupsOutput](w, "@"+region+" DescribeReplicationGroups ReplicationGroupId=g").ReplicationGroups[0]
}

func (w *world) group() types.ReplicationGroup { return w.groupIn(homeRegion) }

func (w *world) cluster(id string) types.CacheCluster {
	w.Helper()
	return ask[elasticache.DescribeCacheClustersOutput](w, "DescribeCacheClusters ShowCacheNodeInfo=true CacheClusterId="+id).CacheClusters[0]
}

func (w *world) tags(resource string) map[string]string {
	w.Helper()
	tags := map[string]string{}
	for _, t := range ask[elasticache.ListTagsForResourceOutput](w, "ListTagsForResource ResourceName="+resource).TagList {
		tags[*t.Key] = aws.ToString(t.Value)
	}
	return tags
}

func (w *world) lastEvent() string {
	w.Helper()
	return *ask[elasticache.DescribeEventsOutput](w, "DescribeEvents SourceType=replication-group SourceIdentifier=g").Events[0].Message
}
