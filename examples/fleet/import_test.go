package main

import (
	"regexp"
	"strings"
	"testing"
	"time"

	ec "github.com/aws/aws-sdk-go-v2/service/elasticache"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// disown takes the library's tags off all that exists, as if another tool had made it.
func (r *rig) disown() {
	for _, arn := range r.sim.Resources() {
		region := strings.Split(arn, ":")[3]
		if region == "" {
			continue
		}
		client := ec.NewFromConfig(r.config, func(o *ec.Options) { o.Region = region })
		out, err := client.ListTagsForResource(r.Context(), &ec.ListTagsForResourceInput{ResourceName: &arn})
		require.NoError(r, err)
		in := &ec.RemoveTagsFromResourceInput{ResourceName: &arn}
		for _, tag := range out.TagList {
			if strings.HasPrefix(*tag.Key, "regionwise:") {
				in.TagKeys = append(in.TagKeys, *tag.Key)
			}
		}
		if in.TagKeys != nil {
			_, err = client.RemoveTagsFromResource(r.Context(), in)
			require.NoError(r, err)
		}
	}
}

func TestImportAdoptPlan(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.fleet(exitOK, "apply", r.manifest("o", net,
			"elasticache/parametergroup {name: tuned, family: valkey8, parameters: {timeout: 300}, description: 'a: b # c'}",
			"elasticache/user {name: app, engine: valkey, accessString: on ~* +@read, passwords: [{version: v1, env: SECRET}]}",
			"elasticache/usergroup {name: staff, engine: valkey, users: [app]}",
			strings.Replace(carts, "{", "{subnetGroup: net, parameterGroup: tuned, tls: required, auth: {token: {version: v1, env: SECRET}}, tags: {a: no}, ", 1),
			"elasticache/serverless {name: bursts, engine: valkey, userGroup: staff}",
			"elasticache/cluster {name: pages, engine: memcached, nodeType: cache.t4g.small, nodes: 2}",
			"elasticache/snapshot {name: before, replicationGroup: carts}"))
		clear(r.vars)

		imported, _ := r.fleet(exitOK, "import", "-region", "US-EAST-1", "-region", "eu-west-1", "-owner", "o", "-format", "json")
		assert.Equal(r, 2, strings.Count(imported, `"version": "v1"`))
		r.fleet(exitOK, "plan", "-prune", r.file(imported))

		imported, warnings := r.fleet(exitOK, "import", "-region", "us-east-1", "-owner", "stranger")
		assert.NotContains(r, imported, "kind:")
		assert.Equal(r, 8, strings.Count(warnings, `it belongs to "o"`))

		r.disown()
		time.Sleep(time.Hour)
		r.writes()
		imported, warnings = r.fleet(exitOK, "import", "-region", "us-east-1", "-owner", "heir")
		assert.Empty(r, warnings)
		assert.Equal(r, 8, strings.Count(imported, "kind:"), imported)
		file := r.file(imported)
		_, errs := r.fleet(exitError, "apply", file)
		assert.Contains(r, errs, "-adopt takes over")
		r.fleet(exitOK, "apply", "-adopt", file)
		out, _ := r.fleet(exitOK, "plan", file)
		assert.Equal(r, "Plan: 8 unchanged.\n", out)
		assert.Equal(r, []string{"AddTagsToResource"}, r.writes())
	})
}

func TestImportIsWholeOrSaysSo(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.fleet(exitOK, "apply", r.manifest("o", net))
		r.sim.Deny("s3:*")
		out, errs := r.fleet(exitOK, "import", "-region", "us-east-1", "-owner", "o")
		assert.Contains(r, out, "name: net")
		assert.Contains(r, errs, "no statestore/bucket is imported")

		r.sim.Deny("elasticache:DescribeUsers")
		out, _ = r.fleet(exitError, "import", "-region", "us-east-1", "-owner", "o")
		assert.Empty(r, out)
	})
}

func TestImportGlobalDatastore(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.fleet(exitOK, "apply", "samples/global.yaml")
		imported, warnings := r.fleet(exitOK, "import", "-region", "us-east-1,eu-west-1", "-owner", "catalogue")
		assert.Empty(r, warnings)
		assert.Equal(r, []string{"kind: elasticache/globaldatastore"}, regexp.MustCompile("kind: .*").FindAllString(imported, -1))
		r.fleet(exitOK, "plan", "-prune", r.file(imported))
		r.fleet(exitOK, "destroy", "-allow", "data-loss", r.file(imported))
		assert.Empty(r, r.sim.Resources())
	})
}
