package awssim

import (
	"maps"
	"slices"
)

// dynamoTags returns a copy of tags with some more.
func dynamoTags(tags map[string]string, more []jsonTag) (map[string]string, error) {
	all := map[string]string{}
	maps.Copy(all, tags)
	for _, t := range more {
		if !plainTag(t.Key, t.Value) {
			return nil, dynamoInvalid("The tag %q provided is invalid", t.Key)
		}
		all[t.Key] = t.Value
	}
	if len(all) > 50 {
		return nil, dynamoInvalid("A table has at most 50 tags")
	}
	return all, nil
}

// retag changes the tags, which locks them until reads show the change (inferred).
func (c dynamoCall) retag(add []jsonTag, remove []string) (struct{}, error) {
	t, err := c.usable()
	if err != nil {
		return struct{}{}, err
	}
	if t.tagging {
		return struct{}{}, fault("LimitExceededException", "Subscriber limit exceeded: Table tags are being updated: %s", c.Name)
	}
	tags, err := dynamoTags(t.tags, add)
	if err != nil {
		return struct{}{}, err
	}
	maps.DeleteFunc(tags, func(key, _ string) bool { return slices.Contains(remove, key) })
	t.tags, t.tagging = tags, true
	c.svc.sim.clock.after(dynamoTagTime, func() { t.shownTags, t.tagging = tags, false })
	return struct{}{}, nil
}

type dynamoTagInput struct {
	ResourceArn string
	Tags        []jsonTag
}

func (c dynamoCall) tag(in *dynamoTagInput) (struct{}, error) { return c.retag(in.Tags, nil) }

type dynamoUntagInput struct {
	ResourceArn string
	TagKeys     []string
}

func (c dynamoCall) untag(in *dynamoUntagInput) (struct{}, error) { return c.retag(nil, in.TagKeys) }

type dynamoTagPage struct {
	Tags      []jsonTag
	NextToken *string `json:",omitempty"`
}

func (c dynamoCall) listTags(in *struct{ ResourceArn, NextToken string }) (*dynamoTagPage, error) {
	t, err := c.usable()
	if err != nil {
		return nil, err
	}
	after, ok := decodeMarker(in.NextToken)
	if !ok {
		return nil, dynamoInvalid("The token is not valid")
	}
	out, size := &dynamoTagPage{Tags: []jsonTag{}}, c.svc.sim.pageSize(50)
	for _, key := range slices.Sorted(maps.Keys(t.shownTags)) {
		if len(out.Tags) == size {
			out.NextToken = encodeMarker(out.Tags[size-1].Key)
			break
		}
		if key > after {
			out.Tags = append(out.Tags, jsonTag{key, t.shownTags[key]})
		}
	}
	return out, nil
}
