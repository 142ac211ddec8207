package ecapi

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec "github.com/aws/aws-sdk-go-v2/service/elasticache"
	"github.com/aws/aws-sdk-go-v2/service/elasticache/types"

	"github.com/regionwise/regionwise/internal/bulk"
	"github.com/regionwise/regionwise/internal/engine"
	"github.com/regionwise/regionwise/plan"
	"github.com/regionwise/regionwise/regional"
	"github.com/regionwise/regionwise/validate"
)

type versionsOf struct {
	scope  regional.Scope
	engine string
}

func offered(ctx context.Context, api ec.DescribeCacheEngineVersionsAPIClient, c *engine.Checks, s regional.Scope, name string) ([]types.CacheEngineVersion, bool) {
	all, err := engine.Fact(ctx, c, versionsOf{s, name}, func() ([]types.CacheEngineVersion, error) {
		return bulk.Paged(ec.NewDescribeCacheEngineVersionsPaginator(api, &ec.DescribeCacheEngineVersionsInput{Engine: &name}),
			func(o *ec.DescribeCacheEngineVersionsOutput) []types.CacheEngineVersion { return o.CacheEngineVersions }).All(ctx)
	})
	return all, c.Asked("elasticache:DescribeCacheEngineVersions", "that the engine version exists", err)
}

// CheckMajorOffered checks that AWS offers some release of a major version.
func CheckMajorOffered(ctx context.Context, api ec.DescribeCacheEngineVersionsAPIClient, c *engine.Checks, s regional.Scope, name, major string) {
	if name == "" || major == "" {
		return
	}
	all, known := offered(ctx, api, c, s, name)
	if known && !slices.ContainsFunc(all, func(v types.CacheEngineVersion) bool {
		return strings.HasPrefix(aws.ToString(v.EngineVersion), major+".")
	}) {
		c.Issues.Add("majorEngineVersion", validate.Unsupported, "AWS does not offer %s %s in %s", name, major, s.Region)
	}
}

// CheckOffered checks that AWS offers an engine version, and returns its
// parameter family, or "" if that stays unknown.
func CheckOffered(ctx context.Context, api ec.DescribeCacheEngineVersionsAPIClient, c *engine.Checks, s regional.Scope, name, version string) string {
	if name == "" || version == "" {
		return ""
	}
	all, known := offered(ctx, api, c, s, name)
	if !known {
		return Family(name, version)
	}
	var listed []string
	for _, v := range all {
		if SameVersion(version, aws.ToString(v.EngineVersion)) {
			return aws.ToString(v.CacheParameterGroupFamily)
		}
		listed = append(listed, CanonicalVersion(aws.ToString(v.EngineVersion)))
	}
	c.Issues.Add("engineVersion", validate.Unsupported, "AWS does not offer %s %s in %s; it offers %q", name, version, s.Region, slices.Compact(listed))
	return ""
}

// Exists checks the answer to a read of something that the spec needs.
func Exists(c *engine.Checks, operation string, at validate.Path, need plan.Ref, err error) bool {
	gone := Gone(err)
	if gone {
		c.Unmet(at, engine.Missing(need))
		err = nil
	}
	return c.Asked("elasticache:"+operation, fmt.Sprintf("%s %q", at, need.Name), err) && !gone
}

// CheckFamily checks that a custom parameter group exists and, unless family is
// empty, that it is of that family. It reports whether the group was found.
func CheckFamily(ctx context.Context, api ec.DescribeCacheParameterGroupsAPIClient, c *engine.Checks, s regional.Scope, name, family string) bool {
	ref := Ref(s, ParameterGroup, name)
	if name == "" || BuiltIn(ref) {
		return false
	}
	out, err := api.DescribeCacheParameterGroups(ctx, &ec.DescribeCacheParameterGroupsInput{CacheParameterGroupName: &ref.Name})
	if !Exists(c, "DescribeCacheParameterGroups", "parameterGroup", ref, err) {
		return false
	}
	for _, g := range out.CacheParameterGroups {
		if is := aws.ToString(g.CacheParameterGroupFamily); family != "" && is != "" && is != family {
			c.Issues.Add("parameterGroup", validate.Conflict, "%q is of family %s, and the engine version needs %s", name, is, family)
		}
	}
	return true
}

// RequireVersion makes sure that a replacement's parameter group can be checked
// before the delete. Left to itself AWS takes the newest version.
func RequireVersion[A any](d *engine.Diff[A], version, parameterGroup string) {
	if version == "" && parameterGroup != "" {
		d.Issues.Add("engineVersion", validate.Required, "must be stated for a replacement with parameter group %q, which suits one family only", parameterGroup)
	}
}

// CheckSubnets checks that a subnet group exists, and has subnets in these zones,
// and in two zones if multiAZ.
func CheckSubnets(ctx context.Context, api ec.DescribeCacheSubnetGroupsAPIClient, c *engine.Checks, s regional.Scope, name string, zones []string, multiAZ bool) {
	for _, ref := range Refs(s, SubnetGroup, name) {
		out, err := api.DescribeCacheSubnetGroups(ctx, &ec.DescribeCacheSubnetGroupsInput{CacheSubnetGroupName: &ref.Name})
		if !Exists(c, "DescribeCacheSubnetGroups", "subnetGroup", ref, err) || len(out.CacheSubnetGroups) == 0 {
			continue
		}
		covered := Zones(out.CacheSubnetGroups[0].Subnets)
		if outside := engine.Without(engine.Lower(zones), covered); len(covered) > 0 && len(outside) > 0 {
			c.Unmet("zones", fmt.Sprintf("subnet group %q has no subnet in %q", ref.Name, outside))
		}
		if multiAZ && len(covered) == 1 {
			c.Unmet("multiAZ", fmt.Sprintf("Multi-AZ needs subnets in two zones, and subnet group %q has only %s", ref.Name, covered[0]))
		}
	}
}

// Zones returns the zones that subnets are in.
func Zones(subnets []types.Subnet) []string {
	var zones []string
	for _, subnet := range subnets {
		if z := subnet.SubnetAvailabilityZone; z != nil && z.Name != nil {
			zones = append(zones, *z.Name)
		}
	}
	slices.Sort(zones)
	return slices.Compact(zones)
}

// CheckUserGroups checks that user groups exist, and suit a cache's engine.
func CheckUserGroups(ctx context.Context, api ec.DescribeUserGroupsAPIClient, c *engine.Checks, s regional.Scope, at validate.Path, names []string, cacheEngine string) {
	for _, ref := range Refs(s, UserGroup, names...) {
		out, err := api.DescribeUserGroups(ctx, &ec.DescribeUserGroupsInput{UserGroupId: &ref.Name})
		if Exists(c, "DescribeUserGroups", at, ref, err) && cacheEngine == "redis" &&
			slices.ContainsFunc(out.UserGroups, func(g types.UserGroup) bool { return aws.ToString(g.Engine) == "valkey" }) {
			c.Unmet(at, fmt.Sprintf("user group %q is for valkey, and a redis cache takes only redis ones", ref.Name))
		}
	}
}

// MoveAPI tells which node types a cache may move to.
type MoveAPI interface {
	ListAllowedNodeTypeModifications(context.Context, *ec.ListAllowedNodeTypeModificationsInput, ...func(*ec.Options)) (*ec.ListAllowedNodeTypeModificationsOutput, error)
}

// CheckMove checks that a cache may move to a node type. AWS answers for the
// cache as it is now, so if it changes in other ways first, that only warns.
func CheckMove(ctx context.Context, api MoveAPI, c *engine.Checks, in *ec.ListAllowedNodeTypeModificationsInput, nodeType string, changesFirst bool) {
	out, err := api.ListAllowedNodeTypeModifications(ctx, in)
	if Gone(err) || Classify(err) == engine.FaultBusy {
		c.Asked("elasticache:ListAllowedNodeTypeModifications", "", nil)
		c.Warn("could not check the node type while the cache is busy")
		return
	}
	if !c.Asked("elasticache:ListAllowedNodeTypeModifications", "the node type", err) ||
		slices.Contains(out.ScaleUpModifications, nodeType) || slices.Contains(out.ScaleDownModifications, nodeType) {
		return
	}
	if changesFirst {
		c.Warn("nodeType: AWS does not list %q for the cache as it is now, so it could not be checked", nodeType)
		return
	}
	c.Issues.Add("nodeType", validate.Unsupported, "AWS does not let this cache move to %q; it lists %d other types, which ListAllowedNodeTypeModifications gives",
		nodeType, len(out.ScaleUpModifications)+len(out.ScaleDownModifications))
}

// CheckSeed checks that a snapshot to restore exists.
func CheckSeed(ctx context.Context, api ec.DescribeSnapshotsAPIClient, c *engine.Checks, s regional.Scope, name string) {
	for _, ref := range Refs(s, Snapshot, name) {
		_, err := api.DescribeSnapshots(ctx, &ec.DescribeSnapshotsInput{SnapshotName: &ref.Name})
		Exists(c, "DescribeSnapshots", "restore.snapshot", ref, err)
	}
}

// CheckServerlessSeed is CheckSeed for the snapshot of a serverless cache.
func CheckServerlessSeed(ctx context.Context, api ec.DescribeServerlessCacheSnapshotsAPIClient, c *engine.Checks, s regional.Scope, at validate.Path, name string) {
	for _, ref := range Refs(s, Snapshot, name) {
		_, err := api.DescribeServerlessCacheSnapshots(ctx, &ec.DescribeServerlessCacheSnapshotsInput{ServerlessCacheSnapshotName: &ref.Name})
		Exists(c, "DescribeServerlessCacheSnapshots", at, ref, err)
	}
}
