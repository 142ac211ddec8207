package awssim

import (
	"encoding/hex"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// s3Object is one version of an object, or a delete marker.
type s3Object struct {
	version, etag string
	marker        bool
	modified      time.Time
	content       []byte
	header        http.Header // what reads give back
	algorithm     string      // of its checksum
	tags          []s3Tag
}

const (
	s3EncryptionHeader = "X-Amz-Server-Side-Encryption"
	s3KeyHeader        = "X-Amz-Server-Side-Encryption-Aws-Kms-Key-Id"
)

// current returns the object that a key stands for now, or nil.
func (b *s3Bucket) current(key string) *s3Object {
	if versions := b.objects[key]; len(versions) > 0 && !versions[0].marker {
		return versions[0]
	}
	return nil
}

func (b *s3Bucket) dropVersion(key, version string) {
	if b.objects[key] = slices.DeleteFunc(b.objects[key], func(o *s3Object) bool { return o.version == version }); len(b.objects[key]) == 0 {
		delete(b.objects, key)
	}
}

// push makes o the newest version of the call's key.
func (c *s3Call) push(o *s3Object, status int) *reply {
	b, rep := c.bucket, s3Empty(status)
	o.version, o.modified = pick(b.settings.versioning == "Enabled", digest(c.id)+digest(c.key), "null"), c.svc.sim.clock.now
	b.dropVersion(c.key, o.version)
	if b.objects[c.key] = slices.Insert(b.objects[c.key], 0, o); b.settings.versioning != "" {
		rep.header.Set("X-Amz-Version-Id", o.version)
	}
	return rep
}

func noSuchKey() error {
	return faultf(http.StatusNotFound, "NoSuchKey", "The specified key does not exist.")
}

func preconditionFailed() error {
	return faultf(http.StatusPreconditionFailed, "PreconditionFailed", "At least one of the pre-conditions you specified did not hold")
}

// checkMatch holds an object, which may be nil, against If-Match.
func (c *s3Call) checkMatch(o *s3Object) error {
	switch etag := c.header("If-Match"); {
	case etag == "":
	case o == nil: // inferred
		return noSuchKey()
	case etag != "*" && strings.Trim(etag, `"`) != strings.Trim(o.etag, `"`):
		return preconditionFailed()
	}
	return nil
}

func (c *s3Call) putObject() (*reply, error) {
	old := c.bucket.current(c.key)
	switch match, noneMatch := c.header("If-Match"), c.header("If-None-Match"); {
	case len(c.key) > 1024:
		return nil, fault("KeyTooLongError", "Your key is too long")
	case match == "*" || noneMatch != "" && (noneMatch != "*" || match != ""): // inferred
		return nil, faultf(http.StatusNotImplemented, "NotImplemented", "A header you provided implies functionality that is not implemented")
	case noneMatch != "" && old != nil:
		return nil, preconditionFailed()
	}
	if err := c.checkMatch(old); err != nil {
		return nil, err
	}
	o := &s3Object{content: c.body, header: c.objectHeader(), algorithm: pick(c.sentChecksum() == "", "Crc64nvme", c.sentChecksum())}
	if err := c.tagObject(o); err != nil {
		return nil, err
	}
	if err := c.encrypt(o); err != nil {
		return nil, err
	}
	rep := c.push(o, http.StatusOK)
	rep.header.Set("Etag", o.etag)
	rep.header.Set(s3ChecksumPrefix+o.algorithm, s3Checksum(o.algorithm, o.content))
	rep.header.Set(s3EncryptionHeader, o.header.Get(s3EncryptionHeader))
	return rep, nil
}

// objectHeader returns the headers that are stored with an object.
func (c *s3Call) objectHeader() http.Header {
	h := http.Header{"Content-Type": {"binary/octet-stream"}}
	for name, values := range c.http.Header {
		stored := []string{"Content-Type", "Cache-Control", "Content-Disposition", "Content-Language", "Expires", "X-Amz-Storage-Class"}
		if slices.Contains(stored, name) || strings.HasPrefix(name, "X-Amz-Meta-") {
			h[name] = slices.Clone(values)
		}
	}
	encodings := strings.FieldsFunc(strings.Join(c.http.Header.Values("Content-Encoding"), ","), func(r rune) bool { return r == ',' || r == ' ' })
	if encodings = without(encodings, "aws-chunked"); len(encodings) > 0 {
		h.Set("Content-Encoding", strings.Join(encodings, ","))
	}
	return h
}

func (c *s3Call) tagObject(o *s3Object) error {
	tags, err := url.ParseQuery(c.header("X-Amz-Tagging"))
	if err != nil {
		return fault("InvalidArgument", "The header 'x-amz-tagging' shall be encoded as URL query parameters.")
	}
	if len(tags) > 0 && !c.permitted("s3:PutObjectTagging", c.key) {
		return c.denied("s3:PutObjectTagging")
	}
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		o.tags = append(o.tags, convert(tags[key], func(value string) s3Tag { return s3Tag{key, value} })...)
	}
	return checkS3Tags(o.tags, 10)
}

// encrypt settles an object's encryption and its ETag, which under KMS is not
// the content's MD5. A key reads back as its ARN, however it was named.
func (c *s3Call) encrypt(o *s3Object) error {
	algorithm, key := c.header(s3EncryptionHeader), c.header(s3KeyHeader)
	if by := c.bucket.settings.encryption.Default; algorithm == "" && key == "" {
		algorithm, key = by.SSEAlgorithm, by.KMSMasterKeyID
	}
	if err := c.checkEncryption(algorithm, key); err != nil {
		return err
	}
	o.header.Set(s3EncryptionHeader, algorithm)
	if algorithm == "AES256" {
		o.etag = `"` + hex.EncodeToString(s3Sum("Md5", o.content)) + `"`
		return nil
	}
	if key = pick(key == "", "alias/aws/s3", key); !strings.HasPrefix(key, "arn:") {
		key = "arn:" + c.partition + ":kms:" + c.bucket.region + ":" + c.Account + ":" + pick(strings.HasPrefix(key, "alias/"), "", "key/") + key
	}
	if prefix, alias, ok := strings.Cut(key, ":alias/"); ok {
		key = prefix + ":key/00000000-0000-4000-8000-" + digest(alias)[:12]
	}
	o.header.Set(s3KeyHeader, key)
	o.etag = `"` + digest(c.id, "etag") + digest(key) + `"`
	return nil
}

// object returns the version that a call names. Only one who may list the bucket
// learns that there is none.
func (c *s3Call) object() (*s3Object, error) {
	o, versions := c.bucket.current(c.key), c.bucket.objects[c.key]
	if version := c.query("versionId"); version != "" {
		i := slices.IndexFunc(versions, func(o *s3Object) bool { return o.version == version })
		if i < 0 {
			return nil, faultf(http.StatusNotFound, "NoSuchVersion", "The specified version does not exist.")
		}
		if o = versions[i]; o.marker {
			return nil, faultf(http.StatusMethodNotAllowed, "MethodNotAllowed", "The specified method is not allowed against this resource.")
		}
	}
	switch {
	case o != nil:
		return o, nil
	case c.permitted("s3:ListBucket", ""):
		return nil, noSuchKey()
	}
	return nil, c.denied("s3:ListBucket")
}

func (c *s3Call) getObject() (*reply, error) {
	if c.header("If-None-Match") != "" {
		return nil, s3NotModelled("If-None-Match on a read")
	}
	o, err := c.object()
	if err == nil {
		err = c.checkMatch(o)
	}
	if err != nil {
		return nil, err
	}
	rep := &reply{status: http.StatusOK, header: o.header.Clone(), body: o.content}
	rep.header.Set("Etag", o.etag)
	rep.header.Set("Content-Length", strconv.Itoa(len(o.content)))
	rep.header.Set("Last-Modified", o.modified.UTC().Format(http.TimeFormat))
	if c.bucket.settings.versioning != "" {
		rep.header.Set("X-Amz-Version-Id", o.version)
	}
	if c.header("X-Amz-Checksum-Mode") == "ENABLED" {
		rep.header.Set(s3ChecksumPrefix+o.algorithm, s3Checksum(o.algorithm, o.content))
		rep.header.Set("X-Amz-Checksum-Type", "FULL_OBJECT")
	}
	return rep, nil
}

func (c *s3Call) deleteObject() (*reply, error) {
	b := c.bucket
	if etag := c.header("If-Match"); etag != "" && etag != "*" && !c.permitted("s3:GetObject", c.key) {
		return nil, c.denied("s3:GetObject")
	}
	if err := c.checkMatch(b.current(c.key)); err != nil {
		return nil, err
	}
	version := c.query("versionId")
	if version == "" && b.settings.versioning != "" {
		rep := c.push(&s3Object{marker: true}, http.StatusNoContent)
		rep.header.Set("X-Amz-Delete-Marker", "true")
		return rep, nil
	}
	b.dropVersion(c.key, pick(version == "", "null", version))
	return s3Empty(http.StatusNoContent), nil
}

func (c *s3Call) getObjectTags() (*reply, error) {
	o, err := c.object()
	if err != nil {
		return nil, err
	}
	return s3TagsReply(o.tags)
}

func (c *s3Call) putObjectTags() (*reply, error) {
	tags, err := c.sentTags(10)
	if err != nil {
		return nil, err
	}
	return c.setObjectTags(http.StatusOK, tags)
}

func (c *s3Call) deleteObjectTags() (*reply, error) {
	return c.setObjectTags(http.StatusNoContent, nil)
}

func (c *s3Call) setObjectTags(status int, tags []s3Tag) (*reply, error) {
	o, err := c.object()
	if err != nil {
		return nil, err
	}
	o.tags = tags
	return s3Empty(status), nil
}
