package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/acm"
	"github.com/aws/aws-sdk-go-v2/service/acm/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regionwise/regionwise/awssim"
	"github.com/regionwise/regionwise/plan"
	"github.com/regionwise/regionwise/regional"
	"github.com/regionwise/regionwise/stack"
	"github.com/regionwise/regionwise/validate"
	"github.com/regionwise/regionwise/waiter"
)

const domain = "shop.example.com"

var site = regional.Scope{Account: awssim.DefaultAccount, Region: siteRegion}

// mockACM shows a certificate's validation record five seconds after the request.
type mockACM struct {
	mu       sync.Mutex
	certs    map[string]mockCert
	scopes   map[regional.Scope]bool
	requests int
	refuse   error
}

type mockCert struct {
	*acm.RequestCertificateInput
	created time.Time
}

func newMockACM() *mockACM {
	return &mockACM{certs: map[string]mockCert{}, scopes: map[regional.Scope]bool{}}
}

func (m *mockACM) connect(_ context.Context, s regional.Scope) (acmAPI, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.scopes[s] = true
	return m, nil
}

func (m *mockACM) ListCertificates(context.Context, *acm.ListCertificatesInput, ...func(*acm.Options)) (*acm.ListCertificatesOutput, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	out := &acm.ListCertificatesOutput{}
	for _, arn := range slices.Sorted(maps.Keys(m.certs)) {
		out.CertificateSummaryList = append(out.CertificateSummaryList, types.CertificateSummary{CertificateArn: &arn, DomainName: m.certs[arn].DomainName})
	}
	return out, nil
}

func (m *mockACM) ListTagsForCertificate(_ context.Context, in *acm.ListTagsForCertificateInput, _ ...func(*acm.Options)) (*acm.ListTagsForCertificateOutput, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return &acm.ListTagsForCertificateOutput{Tags: m.certs[*in.CertificateArn].Tags}, nil
}

func (m *mockACM) DescribeCertificate(_ context.Context, in *acm.DescribeCertificateInput, _ ...func(*acm.Options)) (*acm.DescribeCertificateOutput, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	c, ok := m.certs[*in.CertificateArn]
	if !ok {
		return nil, &types.ResourceNotFoundException{}
	}
	detail := &types.CertificateDetail{Status: types.CertificateStatusPendingValidation, CreatedAt: &c.created}
	if time.Since(c.created) >= 5*time.Second {
		detail.DomainValidationOptions = []types.DomainValidation{{
			ResourceRecord: &types.ResourceRecord{Name: new("_a1." + *c.DomainName), Value: new("_b2.validation.example")},
		}}
	}
	return &acm.DescribeCertificateOutput{Certificate: detail}, nil
}

func (m *mockACM) RequestCertificate(_ context.Context, in *acm.RequestCertificateInput, _ ...func(*acm.Options)) (*acm.RequestCertificateOutput, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.refuse != nil {
		return nil, m.refuse
	}
	m.requests++
	arn := fmt.Sprintf("arn:aws:acm:us-east-1:%s:certificate/%d", site.Account, m.requests)
	m.certs[arn] = mockCert{in, time.Now()}
	return &acm.RequestCertificateOutput{CertificateArn: &arn}, nil
}

func (m *mockACM) DeleteCertificate(_ context.Context, in *acm.DeleteCertificateInput, _ ...func(*acm.Options)) (*acm.DeleteCertificateOutput, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.certs, *in.CertificateArn)
	return &acm.DeleteCertificateOutput{}, nil
}

func TestSiteInTwoRegions(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sim, mock := awssim.New(nil), newMockACM()
		mock.certs["another's"] = mockCert{&acm.RequestCertificateInput{DomainName: new(domain)}, time.Now()}
		do := func(r request) string {
			var out strings.Builder
			r.domain = domain
			require.NoError(t, run(t.Context(), &out, regional.New(sim.Config(), nil), mock.connect, r))
			return out.String()
		}

		assert.Contains(t, do(request{}), "123456789012/us-east-1\n  + example/certificate shop.example.com: create")
		assert.Zero(t, mock.requests)

		assert.Contains(t, do(request{apply: true}), "_a1.shop.example.com CNAME _b2.validation.example")
		assert.Equal(t, map[regional.Scope]bool{{Account: site.Account, Region: "us-east-1"}: true}, mock.scopes)
		assert.Equal(t, []string{
			"arn:aws:elasticache:eu-west-1:123456789012:parametergroup:pages",
			"arn:aws:elasticache:eu-west-1:123456789012:replicationgroup:pages",
		}, sim.Resources())

		assert.Contains(t, do(request{apply: true}), "0 changed, 3 unchanged")
		assert.Equal(t, 1, mock.requests)

		assert.Contains(t, do(request{apply: true, destroy: true}), "3 changed")
		assert.Empty(t, sim.Resources())
		assert.Equal(t, []string{"another's"}, slices.Collect(maps.Keys(mock.certs)))
	})
}

func TestRefusedCertificateBlocksOnlyTheCache(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sim, mock := awssim.New(nil), newMockACM()
		mock.refuse = &types.LimitExceededException{}
		var out strings.Builder
		err := run(t.Context(), &out, regional.New(sim.Config(), nil), mock.connect, request{domain: domain, apply: true})
		require.ErrorIs(t, err, mock.refuse)
		assert.Contains(t, out.String(), "replicationgroup pages: blocked by example/certificate")
		assert.Equal(t, []string{"arn:aws:elasticache:eu-west-1:123456789012:parametergroup:pages"}, sim.Resources())
	})
}

func TestConsentApprovalAndResuming(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, mock, s := t.Context(), newMockACM(), &stack.Stack{}
		s.Add(certificate{connect: mock.connect, site: site, domain: domain})
		o := plan.Options{Owner: "site"}

		report, err := s.Apply(ctx, plan.Options{Owner: "site", Waiter: waiter.Once{}})
		require.ErrorIs(t, err, waiter.ErrPending)
		assert.Equal(t, stack.InFlight, report.Entries[0].Outcome)
		_, err = s.Apply(ctx, o)
		require.NoError(t, err)
		assert.Equal(t, 1, mock.requests)

		_, err = s.Absent().Apply(ctx, o)
		require.ErrorIs(t, err, plan.ErrRefused)

		reviewed, err := s.Absent().Plan(ctx, o)
		require.NoError(t, err)
		clear(mock.certs)
		_, err = s.Apply(ctx, o)
		require.NoError(t, err)
		o.Approved, o.Allow = reviewed, plan.Allow(plan.DataLoss)
		_, err = s.Absent().Apply(ctx, o)
		require.ErrorIs(t, err, plan.ErrStale, "the certificate is a namesake of the reviewed one")
		assert.Len(t, mock.certs, 1)
	})
}

func TestValidate(t *testing.T) {
	require.NoError(t, certificate{site: site, domain: "*.Example.com"}.Validate())
	var invalid *validate.Error
	require.ErrorAs(t, certificate{site: site, domain: "https://example.com"}.Validate(), &invalid)
	assert.True(t, invalid.Has("domain", validate.Invalid))
}

func TestPooledClientIsInTheCertificatesRegion(t *testing.T) {
	api, err := pooled(regional.New(awssim.New(nil).Config(), nil))(t.Context(), certificate{site: site}.Ref().Scope)
	require.NoError(t, err)
	require.IsType(t, &acm.Client{}, api)
	assert.Equal(t, "us-east-1", api.(*acm.Client).Options().Region)
}
