package awssim_test

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regionwise/regionwise/awssim"
)

// answer returns the code of a call's error, or "".
func answer[T any](_ T, err error) string {
	if fault, ok := errors.AsType[smithy.APIError](err); ok {
		return fault.ErrorCode()
	} else if err != nil {
		return err.Error()
	}
	return ""
}

func s3As(sim *awssim.Sim, account, region string) *s3.Client {
	cfg := sim.Config()
	cfg.Region, cfg.Credentials = region, credentials.NewStaticCredentialsProvider(account, "secret", "")
	cfg.RequestChecksumCalculation, cfg.ResponseChecksumValidation = aws.RequestChecksumCalculationWhenSupported, aws.ResponseChecksumValidationWhenSupported
	return s3.NewFromConfig(cfg)
}

func TestS3CreateBucketAndWrongRegions(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sim, ctx := awssim.New(nil), t.Context()
		sim.SetRegionEnabled("af-south-1", true)
		create := func(account, region, name, constraint string, tags ...types.Tag) string {
			return answer(s3As(sim, account, region).CreateBucket(ctx, &s3.CreateBucketInput{
				Bucket: &name, CreateBucketConfiguration: &types.CreateBucketConfiguration{LocationConstraint: types.BucketLocationConstraint(constraint), Tags: tags},
			}))
		}
		const me, other = awssim.DefaultAccount, "222222222222"
		assert.Equal(t, "InvalidLocationConstraint", create(me, "us-east-1", "east", "us-east-1"))
		assert.Equal(t, "IllegalLocationConstraintException", create(me, "eu-west-1", "west", ""))
		assert.Equal(t, "InvalidBucketName", create(me, "us-east-1", "a..b", ""))
		assert.Empty(t, create(me, "us-east-1", "east", "")+create(me, "eu-west-1", "west", "EU"))
		assert.Equal(t, "OperationAborted", create(me, "us-east-1", "east", ""))
		time.Sleep(time.Minute)
		assert.Empty(t, create(me, "us-east-1", "east", ""))
		assert.Equal(t, "BucketAlreadyOwnedByYou", create(me, "us-east-1", "east", "", types.Tag{Key: new("a"), Value: new("b")}))
		assert.Equal(t, "BucketAlreadyOwnedByYou", create(me, "us-west-2", "west", "us-west-2"))
		assert.Equal(t, "BucketAlreadyExists", create(other, "us-east-1", "east", ""))
		assert.Equal(t, []string{"arn:aws:s3:::east", "arn:aws:s3:::west"}, sim.Resources())

		read := &s3.GetBucketVersioningInput{Bucket: new("west")}
		assert.Equal(t, "PermanentRedirect", answer(s3As(sim, me, "us-east-1").GetBucketVersioning(ctx, read)))
		assert.Equal(t, "IllegalLocationConstraintException", answer(s3As(sim, me, "af-south-1").GetBucketVersioning(ctx, read)))
		assert.Equal(t, "AuthorizationHeaderMalformed", answer(s3As(sim, me, "us-east-1").GetBucketVersioning(ctx, read, func(o *s3.Options) {
			o.BaseEndpoint = new("https://s3.eu-west-1.amazonaws.com") // only a name: the client is in memory
		})))
		assert.Equal(t, "AccessDenied", answer(s3As(sim, other, "eu-west-1").GetBucketVersioning(ctx, read)))
		west := s3As(sim, me, "eu-west-1")
		assert.Equal(t, "Forbidden", answer(west.HeadBucket(ctx, &s3.HeadBucketInput{Bucket: read.Bucket, ExpectedBucketOwner: new(other)})))
		assert.Equal(t, "NotImplemented", answer(west.GetBucketCors(ctx, &s3.GetBucketCorsInput{Bucket: read.Bucket})))
		assert.Equal(t, "NotImplemented", answer(west.PutBucketCors(ctx, &s3.PutBucketCorsInput{Bucket: read.Bucket, CORSConfiguration: &types.CORSConfiguration{CORSRules: []types.CORSRule{}}})))
	})
}

func TestS3RewritesAndChecksPolicies(t *testing.T) {
	c, ctx, name := s3As(awssim.New(nil), awssim.DefaultAccount, "us-east-1"), t.Context(), new("state")
	require.Empty(t, answer(c.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: name})))
	put := func(principal, resource string) string {
		return answer(c.PutBucketPolicy(ctx, &s3.PutBucketPolicyInput{Bucket: name, Policy: new(
			`{"Statement":{"Resource":["` + resource + `"],"Action":["s3:GetObject"],"Effect":"Allow","Principal":` + principal + `}}`)}))
	}
	assert.Equal(t, "AccessDenied", put(`"*"`, "arn:aws:s3:::state/*"))
	assert.Equal(t, "MalformedPolicy", put(`{"AWS":"222222222222"}`, "arn:aws-cn:s3:::state/*"))
	require.Empty(t, put(`{"AWS":["222222222222"]}`, "arn:aws:s3:::state/*"))
	out, err := c.GetBucketPolicy(ctx, &s3.GetBucketPolicyInput{Bucket: name})
	require.NoError(t, err)
	assert.JSONEq(t, `{"Version":"2008-10-17","Statement":[{"Effect":"Allow","Principal":{"AWS":"arn:aws:iam::222222222222:root"},
		"Action":"s3:GetObject","Resource":"arn:aws:s3:::state/*"}]}`, *out.Policy)
}

func TestS3Objects(t *testing.T) {
	sim := awssim.New(&awssim.Options{PageSize: 1})
	c, ctx, name, key := s3As(sim, awssim.DefaultAccount, "us-east-1"), t.Context(), new("state"), new("a/b")
	require.Empty(t, answer(c.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: name})))
	put := func(in s3.PutObjectInput) string {
		in.Bucket, in.Key, in.Body = name, cmp.Or(in.Key, key), strings.NewReader("hello") // sent aws-chunked, with a trailer
		return answer(c.PutObject(ctx, &in))
	}
	const md5 = `"5d41402abc4b2a76b9719d911017c592"`
	assert.Equal(t, "NoSuchKey", put(s3.PutObjectInput{IfMatch: new(md5)}))
	assert.Equal(t, "BadDigest", put(s3.PutObjectInput{ChecksumCRC32: new("AAAAAA==")}))
	assert.Equal(t, "NotImplemented", put(s3.PutObjectInput{ACL: types.ObjectCannedACLPublicRead}))
	require.Empty(t, put(s3.PutObjectInput{IfNoneMatch: new("*")}))
	assert.Equal(t, "PreconditionFailed", put(s3.PutObjectInput{IfNoneMatch: new("*")}))
	out, err := c.GetObject(ctx, &s3.GetObjectInput{Bucket: name, Key: key})
	require.NoError(t, err)
	content, err := io.ReadAll(out.Body)
	require.NoError(t, err)
	assert.Equal(t, []string{"hello", md5, "NhCmhg==", ""}, []string{string(content), *out.ETag, *out.ChecksumCRC32, aws.ToString(out.ContentEncoding)})

	require.Empty(t, answer(c.PutBucketVersioning(ctx, &s3.PutBucketVersioningInput{Bucket: name, VersioningConfiguration: &types.VersioningConfiguration{Status: "Enabled"}})))
	require.Empty(t, put(s3.PutObjectInput{IfMatch: new(md5), ServerSideEncryption: types.ServerSideEncryptionAwsKms}))
	assert.Equal(t, "PreconditionFailed", put(s3.PutObjectInput{IfMatch: new(md5)}), "under KMS the ETag is no MD5")
	require.Empty(t, put(s3.PutObjectInput{Key: new("a/c")})+put(s3.PutObjectInput{Key: new("d")}))

	var listed []string
	for pages := s3.NewListObjectsV2Paginator(c, &s3.ListObjectsV2Input{Bucket: name, Delimiter: new("/")}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		require.NoError(t, err)
		for _, p := range page.CommonPrefixes {
			listed = append(listed, *p.Prefix)
		}
		for _, o := range page.Contents {
			listed = append(listed, *o.Key)
		}
	}
	for pages := s3.NewListObjectVersionsPaginator(c, &s3.ListObjectVersionsInput{Bucket: name}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		require.NoError(t, err)
		listed = append(listed, *page.Versions[0].Key)
	}
	assert.Equal(t, []string{"a/", "d", "a/b", "a/b", "a/c", "d"}, listed)

	sim.Deny("s3:ListBucket")
	assert.Equal(t, "Forbidden", answer(c.HeadObject(ctx, &s3.HeadObjectInput{Bucket: name, Key: new("missing")})))
}

func FuzzS3AndDynamoDBAnswerAnything(f *testing.F) {
	f.Add("s3", "PUT", "/state/a", "5\r\nhello\r\n0\r\n\r\n")
	f.Add("s3", "PUT", "/state/a", "ff\r\nhello")
	f.Add("s3", "PUT", "/state?policy", `{"Statement":[null]}`)
	f.Add("s3", "GET", "/state?versions&key-marker=a&max-keys=0", "")
	f.Add("dynamodb", "POST", "/", `{"TableName":"locks","Item":{"LockID":null}}`)
	f.Fuzz(func(t *testing.T, service, method, path, body string) {
		sim := awssim.New(nil)
		require.Empty(t, answer(s3As(sim, awssim.DefaultAccount, "us-east-1").CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: new("state")})))
		r, err := http.NewRequestWithContext(t.Context(), method, "http://127.0.0.1"+path, bytes.NewBufferString(body))
		if err != nil {
			t.Skip()
		}
		r.Header.Set("Authorization", "Credential=key/20000101/us-east-1/"+service+"/aws4_request")
		r.Header.Set("X-Amz-Content-Sha256", map[bool]string{true: "STREAMING-UNSIGNED-PAYLOAD-TRAILER"}[strings.Contains(body, "\r")])
		if service == "dynamodb" {
			r.Header.Set("X-Amz-Target", "DynamoDB_20120810.PutItem")
		}
		w := httptest.NewRecorder()
		sim.ServeHTTP(w, r)
		assert.NotEqual(t, http.StatusInternalServerError, w.Code)
	})
}
