package elasticache

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec "github.com/aws/aws-sdk-go-v2/service/elasticache"
	"github.com/aws/aws-sdk-go-v2/service/elasticache/types"

	"github.com/regionwise/regionwise/internal/ecapi"
	"github.com/regionwise/regionwise/internal/engine"
	"github.com/regionwise/regionwise/plan"
	"github.com/regionwise/regionwise/validate"
)

// created returns a canonical spec with the values that its create is sent with.
func (s Spec) created() Spec {
	s.Description = cmp.Or(s.Description, s.Name)
	if s.Restore != nil && s.Restore.Cluster != "" {
		return s
	}
	s.Engine, s.TLS = cmp.Or(s.Engine, Redis), cmp.Or(s.TLS, TLSDisabled)
	if s.ClusterMode == "" {
		if s.ClusterMode = ClusterDisabled; s.shardCount() > 1 || s.durable() || strings.HasSuffix(s.ParameterGroup, clusterOn) {
			s.ClusterMode = ClusterEnabled
		}
	}
	s.MultiAZ = cmp.Or(s.MultiAZ, new(s.durable()))
	s.AutomaticFailover = cmp.Or(s.AutomaticFailover, new(*s.MultiAZ || s.ClusterMode != ClusterDisabled))
	if s.KMSKey != "" {
		s.AtRestEncryption = cmp.Or(s.AtRestEncryption, new(true))
	}
	if ecapi.NodeFamily(s.NodeType) == "r6gd" {
		s.DataTiering = cmp.Or(s.DataTiering, new(true))
	}
	replicas := func(zones []string) *int {
		switch {
		case s.Replicas != nil:
			return s.Replicas
		case len(zones) > 0:
			return new(len(zones) - 1)
		case *s.MultiAZ || *s.AutomaticFailover && s.ClusterMode != ClusterEnabled:
			return new(1)
		}
		return new(0)
	}
	s.ShardLayout = slices.Clone(s.ShardLayout)
	for i := range s.ShardLayout {
		shard := &s.ShardLayout[i]
		shard.Replicas = cmp.Or(shard.Replicas, replicas(shard.Zones))
	}
	if len(s.ShardLayout) == 0 {
		s.Replicas = replicas(s.Zones)
	}
	return s
}

func create(d *engine.Diff[API], want Spec, c engine.Creation) {
	want = want.canonical()
	if c.Snapshot != "" {
		want.Restore = nil
	}
	want = want.created()
	d.Issues = append(d.Issues, want.issues()...)
	if want.NodeType == "" && (want.Restore == nil || want.Restore.Cluster == "") {
		d.Issues.Add("nodeType", validate.Required, "is required to create the group")
	}
	if slotted := func(s Shard) bool { return s.Slots != "" }; slices.ContainsFunc(want.ShardLayout, slotted) {
		var taken slotSet
		for _, s := range want.ShardLayout {
			taken.add(new(validate.List), "", s.Slots)
		}
		if slices.Contains(taken, false) || slices.ContainsFunc(want.ShardLayout, func(s Shard) bool { return !slotted(s) }) {
			d.Issues.Add("shardLayout", validate.Conflict, "either no shard has slots, or all have, and together they cover 0-%d", slotCount-1)
		}
	}
	// Compatible is a stop on the way from disabled, not a mode to create in.
	first := want
	if want.ClusterMode == ClusterCompatible {
		first.ClusterMode, first.ParameterGroup = ClusterDisabled, ""
	}
	s := step{ID: engine.CreateStep, Changes: fields.Describe(first), Calls: ecapi.Calls("CreateReplicationGroup")}
	if want.hasToken() {
		s.Secrets, c.Tags[tokenTag] = tokenSecret(want.Auth), want.Auth.Token.Version
	}
	s.Run = func(ctx context.Context, e env) error {
		in := first.createInput()
		in.Tags, in.AuthToken = ecapi.Tags(c.Tags), ecapi.Str(e.Secrets[tokenPath])
		in.SnapshotName = cmp.Or(ecapi.Str(c.Snapshot), in.SnapshotName)
		return ecapi.Err(e.API.CreateReplicationGroup(ctx, in))
	}
	d.Add(s)
	if want.ClusterMode == ClusterCompatible {
		first.ParameterGroup = cmp.Or(first.defaultParameters(), "default.")
		(&stager{d: d, want: want, cur: first}).enterCompatible()
	}
}

func (s Spec) createInput() *ec.CreateReplicationGroupInput {
	in := &ec.CreateReplicationGroupInput{
		ReplicationGroupId: &s.Name, ReplicationGroupDescription: &s.Description,
		Engine: ecapi.Str(s.Engine), EngineVersion: ecapi.Str(s.EngineVersion), CacheNodeType: ecapi.Str(s.NodeType),
		ClusterMode: types.ClusterMode(s.ClusterMode), AutomaticFailoverEnabled: s.AutomaticFailover, MultiAZEnabled: s.MultiAZ,
		CacheParameterGroupName: ecapi.Str(s.ParameterGroup), CacheSubnetGroupName: ecapi.Str(s.SubnetGroup),
		SecurityGroupIds: ecapi.List(s.SecurityGroupIDs), CacheSecurityGroupNames: ecapi.List(s.SecurityGroupNames),
		Port: ecapi.Number(s.Port), NetworkType: types.NetworkType(s.NetworkType), IpDiscovery: types.IpDiscovery(s.IPDiscovery),
		AtRestEncryptionEnabled: s.AtRestEncryption, KmsKeyId: ecapi.Str(s.KMSKey), UserGroupIds: ecapi.List(s.UserGroups),
		PreferredMaintenanceWindow: ecapi.Str(s.MaintenanceWindow), SnapshotWindow: ecapi.Str(s.SnapshotWindow),
		SnapshotRetentionLimit: ecapi.Count(s.SnapshotRetentionDays), NotificationTopicArn: ecapi.Str(aws.ToString(s.NotificationTopic)),
		AutoMinorVersionUpgrade: s.AutoMinorVersionUpgrade, LogDeliveryConfigurations: ecapi.LogRequests(s.Logs, nil),
		DataTieringEnabled: s.DataTiering, Durability: types.Durability(s.Durability),
	}
	if s.TLS != "" {
		in.TransitEncryptionEnabled = new(s.encrypted())
	}
	if s.encrypted() && !ecapi.Older(s.EngineVersion, "7.0") {
		in.TransitEncryptionMode = types.TransitEncryptionMode(s.TLS)
	}
	if r := s.Restore; r != nil {
		in.SnapshotName, in.ServerlessCacheSnapshotName = ecapi.Str(r.Snapshot), ecapi.Str(r.ServerlessSnapshot)
		in.SnapshotArns, in.PrimaryClusterId = ecapi.List(r.S3Files), ecapi.Str(r.Cluster)
	}
	s.addShape(in)
	return in
}

// addShape states shards, replicas and their places in the one way that AWS
// takes for each combination.
func (s Spec) addShape(in *ec.CreateReplicationGroupInput) {
	layout := s.ShardLayout
	if len(layout) == 0 && len(s.Zones) > 0 && s.ClusterMode == ClusterEnabled {
		layout = slices.Repeat([]Shard{{Replicas: s.Replicas, Zones: s.Zones}}, max(s.Shards, 1))
	}
	switch {
	case len(layout) > 0:
		in.NumNodeGroups = ecapi.Int32(len(layout))
		for _, shard := range layout {
			c := types.NodeGroupConfiguration{ReplicaCount: ecapi.Count(shard.Replicas)}
			if s.ClusterMode == ClusterEnabled {
				c.NodeGroupId, c.Slots = ecapi.Str(shard.ID), ecapi.Str(shard.Slots)
			}
			if len(shard.Zones) > 0 {
				c.PrimaryAvailabilityZone, c.ReplicaAvailabilityZones = &shard.Zones[0], ecapi.List(shard.Zones[1:])
			}
			if len(shard.Outposts) > 0 {
				c.PrimaryOutpostArn, c.ReplicaOutpostArns = &shard.Outposts[0], ecapi.List(shard.Outposts[1:])
			}
			in.NodeGroupConfiguration = append(in.NodeGroupConfiguration, c)
		}
	case s.ClusterMode == ClusterEnabled:
		in.NumNodeGroups, in.ReplicasPerNodeGroup = ecapi.Int32(max(s.Shards, 1)), ecapi.Count(s.Replicas)
	case s.Replicas != nil:
		in.NumCacheClusters, in.PreferredCacheClusterAZs = ecapi.Int32(*s.Replicas+1), ecapi.List(s.Zones)
	}
}

// replaceable makes sure that a new group would not quietly lack what the live one has.
func replaceable(d *engine.Diff[API], want Spec, have *State) {
	want, live := want.canonical(), have.live()
	made := want.created()
	fresh := fields.Overlay(Spec{
		SubnetGroup: "default", SecurityGroupIDs: []string{}, SecurityGroupNames: []string{}, Port: 6379,
		NetworkType: "ipv4", IPDiscovery: "ipv4", Auth: &Auth{}, UserGroups: []string{}, DataTiering: new(false),
	}, made)
	if isDefault(live.ParameterGroup) {
		live.ParameterGroup = ""
	}
	if isFalse(live.AtRestEncryption) || made.Engine == Valkey {
		live.AtRestEncryption = nil
	}
	if isFalse(live.AutomaticFailover) {
		live.AutomaticFailover = nil
	}
	if isFalse(live.MultiAZ) {
		live.MultiAZ = nil
	}
	if isFalse(want.AtRestEncryption) {
		live.KMSKey = ""
	}
	if want.hasToken() || len(want.UserGroups) > 0 {
		live.Auth, live.UserGroups = nil, nil
	}
	engine.RequireVital(d, fields, &want, &live, &fresh)
	ecapi.RequireVersion(d, want.EngineVersion, want.ParameterGroup)
	if want.shardCount() == 0 && live.shardCount() > 1 && made.ClusterMode == ClusterEnabled {
		d.Issues.Add("shards", validate.Required, "must be stated for a replacement; the group has %d", live.shardCount())
	}
	stated, _ := want.replicaRange()
	given, _ := made.replicaRange()
	if _, most := live.replicaRange(); stated < 0 && most > given {
		d.Issues.Add("replicas", validate.Required, "must be stated for a replacement; the group has %d", most)
	}
	if live.durable() && want.Durability == "" {
		d.Issues.Add("durability", validate.Required, "must be stated for a replacement; the group's is %q", live.Durability)
	}
	if !d.Options.Snapshot {
		return
	}
	if problem := downgrade(live, Spec{Engine: made.Engine, EngineVersion: made.EngineVersion}); problem != "" {
		d.Issues.Add("engineVersion", validate.Unsupported, "the final snapshot could not be restored: %s", problem)
	}
	if live.shardCount() > 1 && made.ClusterMode != ClusterEnabled {
		d.Issues.Add("clusterMode", validate.Unsupported, "the final snapshot of %d shards could not be restored without cluster mode", live.shardCount())
	}
}

func remove(d *engine.Diff[API], have *State, finalSnapshot string) {
	if have.GlobalDatastore != "" {
		d.Issues.Add("name", validate.Unsupported, "the group is a member of the global datastore %q; detach it, or delete the datastore", have.GlobalDatastore)
	}
	d.Add(step{
		ID: engine.DeleteStep, Risks: []plan.Risk{plan.DataLoss}, Calls: ecapi.DeleteCalls("DeleteReplicationGroup", "CreateSnapshot", finalSnapshot),
		Run: func(ctx context.Context, e env) error {
			return ecapi.DeleteErr(e.API.DeleteReplicationGroup(ctx, &ec.DeleteReplicationGroupInput{
				ReplicationGroupId: &have.Name, FinalSnapshotIdentifier: ecapi.Str(finalSnapshot),
			}))
		},
	})
}
