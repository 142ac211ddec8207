package awssim

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
)

// scope is where a regional resource lives.
type scope struct{ account, region string }

var partitionPrefixes = []struct{ prefix, partition string }{
	{"cn-", "aws-cn"},
	{"us-gov-", "aws-us-gov"},
	{"eusc-", "aws-eusc"},
	{"us-iso-", "aws-iso"},
	{"us-isob-", "aws-iso-b"},
	{"eu-isoe-", "aws-iso-e"},
	{"us-isof-", "aws-iso-f"},
}

func partitionOf(region string) string {
	for _, p := range partitionPrefixes {
		if strings.HasPrefix(region, p.prefix) {
			return p.partition
		}
	}
	return "aws"
}

// alwaysOn lists the regions of the aws partition that need no opt-in (inferred).
var alwaysOn = []string{
	"us-east-1", "us-east-2", "us-west-1", "us-west-2", "ca-central-1", "sa-east-1",
	"eu-west-1", "eu-west-2", "eu-west-3", "eu-central-1", "eu-north-1",
	"ap-south-1", "ap-northeast-1", "ap-northeast-2", "ap-northeast-3", "ap-southeast-1", "ap-southeast-2",
}

// optIn reports whether a region starts off.
func optIn(region string) bool {
	return partitionOf(region) == "aws" && !slices.Contains(alwaysOn, region)
}

func (s *Sim) regionOn(region string) bool {
	if on, set := s.enabled[region]; set {
		return on
	}
	return !optIn(region)
}

func isAccount(s string) bool { return len(s) == 12 && isDigits(s) }

func isDigits(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// digest returns 16 hex digits that depend only on its arguments, for made-up ids.
func digest(parts ...string) string {
	h := fnv.New64a()
	_, _ = h.Write([]byte(strings.Join(parts, "/"))) // a hash never fails
	return fmt.Sprintf("%016x", h.Sum64())
}
