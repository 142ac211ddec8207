package awssim

import (
	"encoding/json"
	"hash/crc32"
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

// dynamoService is DynamoDB, in JSON 1.0: as much as a lock table needs.
type dynamoService struct {
	sim    *Sim
	tables map[dynamoName]*dynamoTable
}

type dynamoName struct {
	scope
	name string
}

func newDynamo(s *Sim) *dynamoService {
	return &dynamoService{sim: s, tables: map[dynamoName]*dynamoTable{}}
}

// dynamoCall is a request about the table in its Name.
type dynamoCall struct {
	*request
	svc *dynamoService
}

// dynamoOperation gives an operation its JSON, refusing what In does not have.
func dynamoOperation[In, Out any](run func(dynamoCall, *In) (Out, error)) func(dynamoCall) (*reply, error) {
	return func(c dynamoCall) (*reply, error) {
		var in In
		if err := decodeStrictly(c.body, &in); err != nil {
			return nil, dynamoInvalid("The request is not valid, or has a parameter that awssim does not model: %v", err)
		}
		out, err := run(c, &in)
		if err != nil {
			return nil, err
		}
		return dynamoReply(http.StatusOK, out), nil
	}
}

var dynamoOperations = map[string]func(dynamoCall) (*reply, error){
	"CreateTable":               dynamoOperation(dynamoCall.createTable),
	"DescribeTable":             dynamoOperation(dynamoCall.describeTable),
	"UpdateTable":               dynamoOperation(dynamoCall.updateTable),
	"DeleteTable":               dynamoOperation(dynamoCall.deleteTable),
	"ListTables":                dynamoOperation(dynamoCall.listTables),
	"DescribeContinuousBackups": dynamoOperation(dynamoCall.describeBackups),
	"UpdateContinuousBackups":   dynamoOperation(dynamoCall.updateBackups),
	"ListTagsOfResource":        dynamoOperation(dynamoCall.listTags),
	"TagResource":               dynamoOperation(dynamoCall.tag),
	"UntagResource":             dynamoOperation(dynamoCall.untag),
	"GetItem":                   dynamoOperation(dynamoCall.getItem),
	"PutItem":                   dynamoOperation(dynamoCall.putItem),
	"DeleteItem":                dynamoOperation(dynamoCall.deleteItem),
	"Scan":                      dynamoOperation(dynamoCall.scan),
}

func dynamoReply[T any](status int, v T) *reply {
	body, _ := json.Marshal(v) // fixed structs, and values that were decoded from JSON
	rep := newReply(status, "application/x-amz-json-1.0", body)
	rep.header.Set("X-Amz-Crc32", strconv.FormatUint(uint64(crc32.ChecksumIEEE(body)), 10))
	return rep
}

func dynamoInvalid(format string, args ...any) error {
	return fault("ValidationException", format, args...)
}

var (
	dynamoNamePattern = regexp.MustCompile(`^[a-zA-Z0-9_.-]{3,255}$`)
	dynamoReadPattern = regexp.MustCompile(`^(Describe|List|Get|BatchGet|Scan|Query)`)
)

func (v *dynamoService) identify(r *request) {
	var in struct{ TableName, ResourceArn string }
	_ = json.Unmarshal(r.body, &in) // serve complains
	_, r.Operation, _ = strings.Cut(r.http.Header.Get("X-Amz-Target"), ".")
	r.Action, r.Write, r.Name = "dynamodb:"+r.Operation, !dynamoReadPattern.MatchString(r.Operation), in.TableName+in.ResourceArn
	r.Name = strings.TrimPrefix(r.Name, dynamoCall{request: r}.arn(""))
}

func (c dynamoCall) arn(table string) string {
	return "arn:" + c.partition + ":dynamodb:" + c.Region + ":" + c.Account + ":table/" + table
}

func (c dynamoCall) name() dynamoName { return dynamoName{scope{c.Account, c.Region}, c.Name} }

func (v *dynamoService) serve(r *request) (*reply, error) {
	run := dynamoOperations[r.Operation]
	switch {
	case run == nil:
		return nil, fault("UnknownOperationException", "awssim does not model the operation %q of dynamodb.", r.Operation)
	case r.Operation != "ListTables" && !dynamoNamePattern.MatchString(r.Name):
		return nil, dynamoInvalid("%q is neither a table's name nor the ARN of a table in this account and region.", r.Name)
	}
	return run(dynamoCall{r, v})
}

func (v *dynamoService) refuse(r *request, why refusal) *Fault {
	if why == refusedThrottled {
		return &Fault{Code: "ThrottlingException", Message: "The rate of requests exceeds the allowed throughput."}
	}
	return taggingService{}.refuse(r, why) // as all JSON services word them
}

func (v *dynamoService) fail(_ *request, f *Fault) *reply {
	return dynamoReply(f.httpStatus(), map[string]string{"__type": "com.amazonaws.dynamodb.v20120810#" + f.Code, "message": f.Message})
}

func (v *dynamoService) resources() []string {
	var arns []string
	for _, t := range v.tables {
		arns = append(arns, t.TableArn)
	}
	return arns
}
