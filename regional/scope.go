package regional

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/regionwise/regionwise/validate"
)

// Scope is an account and a region: part of every resource's identity.
type Scope struct {
	Account string `json:"account"`         // 12 digits
	Region  string `json:"region,omitzero"` // in lower case, as "eu-west-1"
}

// String returns "account/region", or the account alone if there is no region.
func (s Scope) String() string {
	if s.Region == "" {
		return s.Account
	}
	return s.Account + "/" + s.Region
}

// Validate checks the form of both fields, offline. Its issues are at
// "scope.account" and "scope.region".
func (s Scope) Validate() error {
	var l validate.List
	CheckAccount(&l, "scope.account", s.Account)
	CheckRegion(&l, "scope.region", s.Region)
	return l.Err()
}

// CheckAccount adds an issue at p unless account is an account id.
func CheckAccount(l *validate.List, p validate.Path, account string) {
	if account == "" {
		l.Add(p, validate.Required, "is required; Pool.Home gives the caller's own account")
	} else if len(account) != 12 || strings.Trim(account, "0123456789") != "" {
		l.Add(p, validate.Invalid, "%q is not an account id, which has 12 digits", account)
	}
}

const regionPattern = `^[a-z]{2,4}(?:-[a-z]+){1,2}-[1-9][0-9]?`

var (
	regionForm = regexp.MustCompile(regionPattern + `$`)
	zoneForm   = regexp.MustCompile(`(` + regionPattern + `)(?:[a-z]|(?:-[a-z0-9]+)+)$`)
)

// CheckRegion adds an issue at p unless region has the form of a region. One
// that the library has never heard of is accepted.
func CheckRegion(l *validate.List, p validate.Path, region string) {
	lower := strings.ToLower(region)
	switch zoned, err := RegionOfZone(lower); {
	case region == "":
		l.Add(p, validate.Required, "is required")
	case err == nil:
		l.Add(p, validate.Invalid, "%q is an availability zone; its region is %q", region, zoned)
	case !regionForm.MatchString(lower) || strings.HasPrefix(lower, "fips-"):
		l.Add(p, validate.Invalid, "%q is not a region, which looks like \"eu-west-1\"", region)
	case lower != region:
		l.Add(p, validate.Invalid, "%q must be in lower case: %q", region, lower)
	}
}

// RegionOfZone returns the region of an Availability, Local or Wavelength Zone
// name. Zone ids such as "use1-az1" do not hold their region's name.
func RegionOfZone(zone string) (string, error) {
	m := zoneForm.FindStringSubmatch(zone)
	if m == nil || strings.HasPrefix(zone, "fips-") || strings.HasSuffix(zone, "-fips") {
		return "", fmt.Errorf("%q is not a zone name, which looks like \"eu-west-1a\"", zone)
	}
	return m[1], nil
}

// RegionOfARN returns the region in an ARN. ARNs of buckets and of global
// services have none, which is an error.
func RegionOfARN(s string) (string, error) {
	a, err := arn.Parse(s)
	if err != nil {
		return "", fmt.Errorf("%q: %w", s, err)
	}
	if !regionForm.MatchString(a.Region) {
		return "", fmt.Errorf("the ARN %q names no region", s)
	}
	return a.Region, nil
}

// Partition is a group of regions that share accounts and credentials.
type Partition struct {
	ID        string // as in ARNs: "aws", "aws-cn", "aws-us-gov" and so on
	DNSSuffix string

	prefix, home string
}

var partitions = []Partition{
	{"aws-cn", "amazonaws.com.cn", "cn-", "cn-northwest-1"},
	{"aws-us-gov", "amazonaws.com", "us-gov-", "us-gov-west-1"},
	{"aws-eusc", "amazonaws.eu", "eusc-de-", "eusc-de-east-1"},
	{"aws-iso", "c2s.ic.gov", "us-iso-", "us-iso-east-1"},
	{"aws-iso-b", "sc2s.sgov.gov", "us-isob-", "us-isob-east-1"},
	{"aws-iso-e", "cloud.adc-e.uk", "eu-isoe-", "eu-isoe-west-1"},
	{"aws-iso-f", "csp.hci.ic.gov", "us-isof-", "us-isof-south-1"},
	{"aws", "amazonaws.com", "", "us-east-1"},
}

// PartitionOf returns a region's partition. Like the SDK, it puts regions that
// match no other partition in "aws".
func PartitionOf(region string) Partition {
	return partitions[slices.IndexFunc(partitions, func(p Partition) bool { return strings.HasPrefix(region, p.prefix) })]
}

// HomeRegion returns the region that a global service, named as in IAM actions
// ("iam", "route53", "cloudfront"), is signed for in this partition.
func (p Partition) HomeRegion(service string) string {
	if p.ID == "aws-cn" && service == "iam" {
		return "cn-north-1"
	}
	return p.home
}

var alwaysOn = strings.Fields(`us-east-1 us-east-2 us-west-1 us-west-2 ca-central-1 sa-east-1
	eu-west-1 eu-west-2 eu-west-3 eu-central-1 eu-north-1 ap-south-1
	ap-northeast-1 ap-northeast-2 ap-northeast-3 ap-southeast-1 ap-southeast-2`)

// optIn reports whether an account has to switch the region on.
func optIn(region string) bool {
	return PartitionOf(region).ID == "aws" && !slices.Contains(alwaysOn, region)
}
