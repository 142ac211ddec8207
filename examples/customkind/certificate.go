package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/acm"
	"github.com/aws/aws-sdk-go-v2/service/acm/types"

	"github.com/regionwise/regionwise/plan"
	"github.com/regionwise/regionwise/regional"
	"github.com/regionwise/regionwise/validate"
	"github.com/regionwise/regionwise/waiter"
)

const kind plan.Kind = "example/certificate"

const ownerTag = "example:owner"

// acmAPI is the calls that the kind makes, so that a test can stand in for ACM.
type acmAPI interface {
	acm.ListCertificatesAPIClient
	acm.DescribeCertificateAPIClient
	ListTagsForCertificate(context.Context, *acm.ListTagsForCertificateInput, ...func(*acm.Options)) (*acm.ListTagsForCertificateOutput, error)
	RequestCertificate(context.Context, *acm.RequestCertificateInput, ...func(*acm.Options)) (*acm.RequestCertificateOutput, error)
	DeleteCertificate(context.Context, *acm.DeleteCertificateInput, ...func(*acm.Options)) (*acm.DeleteCertificateOutput, error)
}

// connect returns the ACM client of an account and a region.
type connect func(context.Context, regional.Scope) (acmAPI, error)

// certificate is a plan.Resource: an ACM certificate for CloudFront, validated
// by DNS. ACM lets a domain have many, so ours is the one with the owner's tag,
// and the others are left alone.
type certificate struct {
	connect connect
	site    regional.Scope // where the rest of the site is
	domain  string
	absent  bool
}

// certificateState is what was read of a certificate.
type certificateState struct {
	ref     plan.Ref
	ARN     string
	Status  types.CertificateStatus
	Created time.Time
	// RecordName and RecordValue are the CNAME that proves control of the domain.
	RecordName, RecordValue string
}

func (s *certificateState) Ref() plan.Ref { return s.ref }

// Ref is in CloudFront's home region, us-east-1, wherever the site is.
func (c certificate) Ref() plan.Ref {
	home := regional.PartitionOf(c.site.Region).HomeRegion("cloudfront")
	return plan.Ref{Scope: regional.Scope{Account: c.site.Account, Region: home}, Kind: kind, Name: strings.ToLower(c.domain)}
}

func (c certificate) Needs() []plan.Ref { return nil }

func (c certificate) Absent() plan.Resource {
	c.absent = true
	return c
}

var domainName = regexp.MustCompile(`^(\*\.)?([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)+[a-z][a-z0-9-]*[a-z0-9]$`)

func (c certificate) Validate() error {
	var l validate.List
	regional.CheckAccount(&l, "site.account", c.site.Account)
	regional.CheckRegion(&l, "site.region", c.site.Region)
	if l.Text("domain", c.domain, 64); !domainName.MatchString(c.Ref().Name) {
		l.Add("domain", validate.Invalid, "%q is not a domain name", c.domain)
	}
	return l.Err()
}

func (c certificate) Plan(ctx context.Context, o plan.Options) (*plan.Plan, error) {
	api, err := c.connect(ctx, c.Ref().Scope)
	if err != nil {
		return nil, err
	}
	have, err := c.find(ctx, api, o.Owner)
	if err != nil {
		return nil, err
	}
	return c.diff(have, o), nil
}

// diff is pure. have is nil if the certificate does not exist.
func (c certificate) diff(have *certificateState, o plan.Options) *plan.Plan {
	p := &plan.Plan{Ref: c.Ref(), Action: plan.None, Defer: o.Defer, Snapshot: o.Snapshot}
	switch {
	case have == nil && !c.absent:
		p.Action, p.Steps = plan.Create, []plan.Step{{
			ID: "create", Changes: []plan.Change{{Path: "domain", To: p.Ref.Name}},
			Calls: []string{"acm:RequestCertificate", "acm:AddTagsToCertificate"},
		}}
	case have != nil && c.absent:
		// Instance binds an approval to this certificate, and not to a namesake.
		p.Action, p.Instance = plan.Delete, have.Created
		p.Steps = []plan.Step{{ID: "delete", Risks: []plan.Risk{plan.DataLoss}, Calls: []string{"acm:DeleteCertificate"}}}
	case have != nil && have.Status != types.CertificateStatusIssued:
		p.Warnings = []string{"it cannot be used: its status is " + string(have.Status)}
	}
	p.Reads = []string{"acm:DescribeCertificate", "acm:ListCertificates", "acm:ListTagsForCertificate"}
	return p
}

// Apply reads again, since time has passed, and checks that plan for consent and
// approval before it writes.
func (c certificate) Apply(ctx context.Context, o plan.Options) (*plan.Result, error) {
	res := &plan.Result{Ref: c.Ref(), Action: plan.None}
	api, err := c.connect(ctx, res.Ref.Scope)
	if err != nil {
		return res, err
	}
	have, err := c.find(ctx, api, o.Owner)
	if err != nil {
		return res, err
	}
	p := c.diff(have, o)
	if err := o.Check(p); err != nil {
		return res, err
	}
	res.Action, res.Warnings = p.Action, p.Warnings
	arn, started := "", time.Now()
	if have != nil {
		arn = have.ARN
	}
	for _, step := range p.Steps {
		res.Steps = []plan.StepResult{{ID: step.ID, Changes: step.Changes, Status: plan.StepFailed}}
		if arn, err = c.send(ctx, api, arn, o.Owner); err != nil {
			return res, &plan.Error{Ref: res.Ref, Step: step.ID, Err: err}
		}
		res.Steps[0].Status = plan.StepInFlight
	}
	if arn == "" {
		return res, nil
	}
	// An apply that was interrupted is resumed here too, with no step.
	if have, err = c.settle(ctx, api, arn, o); err != nil {
		res.InFlight = []plan.InFlight{{Ref: res.Ref, Started: started}}
		return res, err
	}
	for i := range res.Steps {
		res.Steps[i].Status = plan.StepDone
	}
	if have != nil { // a nil pointer would make a non-nil State
		res.State = have
	}
	return res, nil
}

// send makes the one write, and returns the certificate's ARN.
func (c certificate) send(ctx context.Context, api acmAPI, arn, owner string) (string, error) {
	if c.absent {
		_, err := api.DeleteCertificate(ctx, &acm.DeleteCertificateInput{CertificateArn: &arn})
		return arn, err
	}
	// The token keeps a retry, or a rerun before the listing shows the first
	// request, from making a second certificate.
	token := sha256.Sum256([]byte(owner + " " + c.Ref().String()))
	out, err := api.RequestCertificate(ctx, &acm.RequestCertificateInput{
		DomainName: new(c.Ref().Name), ValidationMethod: types.ValidationMethodDns,
		IdempotencyToken: new(hex.EncodeToString(token[:16])), Tags: []types.Tag{{Key: new(ownerTag), Value: &owner}},
	})
	if err != nil {
		return "", err
	}
	return aws.ToString(out.CertificateArn), nil
}

// settle waits until the certificate is gone, or shows the record to publish.
// Going through the options' Waiter is what frees the stack's slot meanwhile.
func (c certificate) settle(ctx context.Context, api acmAPI, arn string, o plan.Options) (have *certificateState, err error) {
	target := waiter.Target{Name: c.Ref().String(), Op: "create", Timeout: cmp.Or(o.Timeouts.Create, 5*time.Minute)}
	if c.absent {
		target.Op, target.Timeout = "delete", cmp.Or(o.Timeouts.Delete, 5*time.Minute)
	}
	w := o.Waiter
	if w == nil {
		w = waiter.Backoff{}
	}
	err = w.Wait(ctx, target, func(ctx context.Context) (_ waiter.Status, err error) {
		if have, err = c.describe(ctx, api, arn); have == nil {
			return waiter.Status{Done: c.absent && err == nil, State: "absent"}, err
		}
		shown := have.RecordName != "" || have.Status != types.CertificateStatusPendingValidation
		return waiter.Status{Done: shown && !c.absent, State: string(have.Status)}, nil
	})
	return have, err
}

// find returns the owner's certificate for the domain, or nil.
func (c certificate) find(ctx context.Context, api acmAPI, owner string) (*certificateState, error) {
	for pages := acm.NewListCertificatesPaginator(api, &acm.ListCertificatesInput{}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, summary := range page.CertificateSummaryList {
			if !strings.EqualFold(aws.ToString(summary.DomainName), c.domain) {
				continue
			}
			out, err := api.ListTagsForCertificate(ctx, &acm.ListTagsForCertificateInput{CertificateArn: summary.CertificateArn})
			if notFound(err) {
				continue
			} else if err != nil {
				return nil, err
			}
			if slices.ContainsFunc(out.Tags, func(t types.Tag) bool { return aws.ToString(t.Key) == ownerTag && aws.ToString(t.Value) == owner }) {
				return c.describe(ctx, api, aws.ToString(summary.CertificateArn))
			}
		}
	}
	return nil, nil
}

func (c certificate) describe(ctx context.Context, api acmAPI, arn string) (*certificateState, error) {
	out, err := api.DescribeCertificate(ctx, &acm.DescribeCertificateInput{CertificateArn: &arn})
	switch {
	case notFound(err):
		return nil, nil
	case err != nil:
		return nil, err
	case out.Certificate == nil:
		return nil, fmt.Errorf("ACM gave no details of %s", arn)
	}
	s := &certificateState{ref: c.Ref(), ARN: arn, Status: out.Certificate.Status, Created: aws.ToTime(out.Certificate.CreatedAt)}
	for _, v := range out.Certificate.DomainValidationOptions {
		if r := v.ResourceRecord; r != nil {
			s.RecordName, s.RecordValue = aws.ToString(r.Name), aws.ToString(r.Value)
		}
	}
	return s, nil
}

func notFound(err error) bool {
	_, ok := errors.AsType[*types.ResourceNotFoundException](err)
	return ok
}
