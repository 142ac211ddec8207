package awssim

import (
	"encoding/json"
	"maps"
	"slices"
)

// dynamoValue is an attribute's value, under its type: {"S": "text"}.
type dynamoValue map[string]json.RawMessage

type dynamoItem map[string]dynamoValue

// scalar returns the type and the text of a value.
func (v dynamoValue) scalar() (kind, text string) {
	for kind, raw := range v {
		if json.Unmarshal(raw, &text) != nil {
			text = string(raw)
		}
		return kind, text
	}
	return "", ""
}

func (it dynamoItem) check() error {
	for name, v := range it {
		if len(v) != 1 {
			return dynamoInvalid("The value of %s must contain exactly one of the supported datatypes", name)
		}
	}
	return nil
}

// keyOf returns an item's place in the table. With only, it may hold nothing else.
func (t *dynamoTable) keyOf(it dynamoItem, only bool) (key string, err error) {
	for _, k := range t.KeySchema {
		kind, text := it[k.AttributeName].scalar()
		if kind != t.typeOf(k.AttributeName) || text == "" || len(text) > 2048 || only && len(it) != len(t.KeySchema) {
			return "", dynamoInvalid("The provided key element does not match the schema")
		}
		key += text + "\x00"
	}
	return key, it.check()
}

// find returns the table and the key that a call is about.
func (c dynamoCall) find(it dynamoItem, only bool) (*dynamoTable, string, error) {
	t, err := c.usable()
	if err != nil {
		return nil, "", err
	}
	key, err := t.keyOf(it, only)
	return t, key, err
}

type dynamoWrite struct {
	TableName, ConditionExpression string
	ExpressionAttributeNames       map[string]string
	ExpressionAttributeValues      dynamoItem
}

// allows holds the write's condition against the present item, which may be nil.
func (w dynamoWrite) allows(present dynamoItem) error {
	e := newDynamoExpression(w.ConditionExpression, w.ExpressionAttributeNames, w.ExpressionAttributeValues)
	holds := w.ConditionExpression == "" || e.or(present)
	if err := e.end(); err != nil || holds {
		return err
	}
	return fault("ConditionalCheckFailedException", "The conditional request failed")
}

type dynamoPutInput struct {
	dynamoWrite
	Item dynamoItem
}

func (c dynamoCall) putItem(in *dynamoPutInput) (struct{}, error) {
	t, key, err := c.find(in.Item, false)
	if err == nil {
		err = in.allows(t.items[key])
	}
	if err == nil {
		t.items[key] = in.Item
	}
	return struct{}{}, err
}

type dynamoDeleteInput struct {
	dynamoWrite
	Key dynamoItem
}

func (c dynamoCall) deleteItem(in *dynamoDeleteInput) (struct{}, error) {
	t, key, err := c.find(in.Key, true)
	if err == nil {
		err = in.allows(t.items[key])
	}
	if err == nil {
		delete(t.items, key)
	}
	return struct{}{}, err
}

// dynamoRead is what reads of items share. They are all consistent.
type dynamoRead struct {
	TableName, ProjectionExpression string
	ExpressionAttributeNames        map[string]string
	ConsistentRead                  bool
}

// projection returns a function that keeps the attributes that were asked for.
func (r dynamoRead) projection() (func(dynamoItem) dynamoItem, error) {
	e := newDynamoExpression(r.ProjectionExpression, r.ExpressionAttributeNames, nil)
	var names []string
	for more := r.ProjectionExpression != ""; more; more = e.accept(",") {
		names = append(names, e.attribute())
	}
	return func(it dynamoItem) dynamoItem {
		it = maps.Clone(it)
		maps.DeleteFunc(it, func(name string, _ dynamoValue) bool { return names != nil && !slices.Contains(names, name) })
		return it
	}, e.end()
}

type dynamoGetInput struct {
	dynamoRead
	Key dynamoItem
}

type dynamoGetOutput struct {
	Item dynamoItem `json:",omitzero"`
}

func (c dynamoCall) getItem(in *dynamoGetInput) (*dynamoGetOutput, error) {
	t, key, err := c.find(in.Key, true)
	if err != nil {
		return nil, err
	}
	project, err := in.projection()
	return &dynamoGetOutput{project(t.items[key])}, err
}

type dynamoScanInput struct {
	dynamoRead
	ExclusiveStartKey dynamoItem
	Limit             *int
}

type dynamoScanOutput struct {
	Items               []dynamoItem
	Count, ScannedCount int
	LastEvaluatedKey    dynamoItem `json:",omitempty"`
}

func (c dynamoCall) scan(in *dynamoScanInput) (*dynamoScanOutput, error) {
	t, err := c.usable()
	if err != nil {
		return nil, err
	}
	after, size := "", c.svc.sim.pageSize(valueOr(in.Limit, 1000))
	if size < 1 {
		return nil, dynamoInvalid("Limit must be at least 1")
	}
	if in.ExclusiveStartKey != nil {
		if after, err = t.keyOf(in.ExclusiveStartKey, true); err != nil {
			return nil, err
		}
	}
	project, err := in.projection()
	out := &dynamoScanOutput{Items: []dynamoItem{}}
	for _, key := range slices.Sorted(maps.Keys(t.items)) {
		if key <= after {
			continue
		}
		if out.Items = append(out.Items, project(t.items[key])); len(out.Items) == size {
			out.LastEvaluatedKey = dynamoItem{}
			for _, k := range t.KeySchema {
				out.LastEvaluatedKey[k.AttributeName] = t.items[key][k.AttributeName]
			}
			break
		}
	}
	out.Count, out.ScannedCount = len(out.Items), len(out.Items)
	return out, err
}
