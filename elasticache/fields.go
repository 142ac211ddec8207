package elasticache

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/regionwise/regionwise/internal/ecapi"
	"github.com/regionwise/regionwise/internal/engine"
)

const (
	fixed = engine.Fixed | engine.Vital
	vital = engine.Vital
	// apart marks the fields that have a comparison of their own, or none.
	apart = engine.Seed
)

// fields says how each field is compared. The stages in diff.go say how it changes.
var fields = engine.Table[Spec]{
	engine.Text("description", 0, func(s *Spec) *string { return &s.Description }),
	engine.Text("engine", vital, func(s *Spec) *Engine { return &s.Engine }),
	engine.Text("engineVersion", 0, func(s *Spec) *string { return &s.EngineVersion }),
	engine.Text("nodeType", vital, func(s *Spec) *string { return &s.NodeType }),
	engine.Text("clusterMode", vital, func(s *Spec) *ClusterMode { return &s.ClusterMode }),
	engine.Number("shards", apart, func(s *Spec) *int { return &s.Shards }),
	engine.Count("replicas", apart, func(s *Spec) **int { return &s.Replicas }),
	engine.Shown("shardLayout", apart, func(s *Spec) *[]Shard { return &s.ShardLayout }, showLayout),
	engine.Flag("automaticFailover", vital, func(s *Spec) **bool { return &s.AutomaticFailover }),
	engine.Flag("multiAZ", vital, func(s *Spec) **bool { return &s.MultiAZ }),
	engine.Text("parameterGroup", vital, func(s *Spec) *string { return &s.ParameterGroup }),
	engine.Text("subnetGroup", fixed, func(s *Spec) *string { return &s.SubnetGroup }),
	engine.Set("securityGroupIDs", vital, func(s *Spec) *[]string { return &s.SecurityGroupIDs }),
	engine.Set("securityGroupNames", vital, func(s *Spec) *[]string { return &s.SecurityGroupNames }),
	engine.Shown("zones", apart, func(s *Spec) *[]string { return &s.Zones }, engine.ShowList),
	engine.Number("port", fixed, func(s *Spec) *int { return &s.Port }),
	engine.Text("networkType", fixed, func(s *Spec) *string { return &s.NetworkType }).Of(ecapi.NetworkTypes()...),
	engine.Text("ipDiscovery", vital, func(s *Spec) *string { return &s.IPDiscovery }),
	engine.Flag("atRestEncryption", fixed, func(s *Spec) **bool { return &s.AtRestEncryption }),
	engine.Text("kmsKey", apart|vital, func(s *Spec) *string { return &s.KMSKey }),
	engine.Text("tls", vital, func(s *Spec) *TLS { return &s.TLS }),
	engine.Shown("auth", apart|vital, func(s *Spec) **Auth { return &s.Auth }, showAuth),
	engine.Set("userGroups", vital, func(s *Spec) *[]string { return &s.UserGroups }),
	engine.Text("maintenanceWindow", 0, func(s *Spec) *string { return &s.MaintenanceWindow }),
	engine.Text("snapshotWindow", 0, func(s *Spec) *string { return &s.SnapshotWindow }),
	engine.Count("snapshotRetentionDays", 0, func(s *Spec) **int { return &s.SnapshotRetentionDays }),
	engine.Clearable("notificationTopic", 0, func(s *Spec) **string { return &s.NotificationTopic }),
	engine.Flag("autoMinorVersionUpgrade", 0, func(s *Spec) **bool { return &s.AutoMinorVersionUpgrade }),
	engine.Shown("logs", 0, func(s *Spec) *[]Log { return &s.Logs }, ecapi.ShowLogs),
	engine.Flag("dataTiering", fixed, func(s *Spec) **bool { return &s.DataTiering }),
	engine.Text("durability", 0, func(s *Spec) *string { return &s.Durability }),
	engine.Shown("restore", apart, func(s *Spec) **Restore { return &s.Restore }, showRestore),
}

func showLayout(layout []Shard) string {
	var shown []string
	for _, s := range layout {
		parts := []string{cmp.Or(s.ID, "shard")}
		if s.Replicas != nil {
			parts = append(parts, "replicas="+strconv.Itoa(*s.Replicas))
		}
		if s.Slots != "" {
			parts = append(parts, "slots="+s.Slots)
		}
		shown = append(shown, strings.Join(append(append(parts, s.Zones...), s.Outposts...), " "))
	}
	return engine.ShowList(shown)
}

func showAuth(a *Auth) string {
	switch {
	case a == nil:
		return ""
	case a.Token.Version == "":
		return "no token"
	}
	return "token " + a.Token.Version
}

func showRestore(r *Restore) string {
	if r == nil {
		return ""
	}
	return r.Snapshot + r.ServerlessSnapshot + r.Cluster + strings.Join(r.S3Files, ", ") // only one is set
}
