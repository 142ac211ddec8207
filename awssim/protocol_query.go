package awssim

import (
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/regionwise/regionwise/awssim/internal/query"
)

// queryProtocol is what services share that take form posts and answer in XML.
type queryProtocol struct{}

func (queryProtocol) fail(r *request, f *Fault) *reply { return queryFailure(r, f) }

func (queryProtocol) refuse(r *request, why refusal) *Fault {
	switch why {
	case refusedCredentials:
		return faultf(http.StatusForbidden, "InvalidClientTokenId", "The security token included in the request is invalid.")
	case refusedExpired:
		return faultf(http.StatusForbidden, "ExpiredToken", "The security token included in the request is expired")
	case refusedThrottled: // inferred
		return faultf(http.StatusBadRequest, "Throttling", "Rate exceeded")
	default: // inferred
		return faultf(http.StatusForbidden, "AccessDenied", "%s", r.deniedMessage())
	}
}

func queryFailure(r *request, f *Fault) *reply {
	status := f.httpStatus()
	return newReply(status, "text/xml", query.EncodeError(f.Code, f.Message, r.id, status >= http.StatusInternalServerError))
}

// readForm fills in what every query-protocol call has.
func (r *request) readForm() {
	form, err := url.ParseQuery(string(r.body))
	if err != nil {
		return
	}
	r.form, r.Params = form, maps.Clone(form)
	r.Operation = form.Get("Action")
	r.Action = r.Service + ":" + r.Operation
	for key := range form {
		if key == "AuthToken" || key == "TokenCode" || strings.Contains(key, "Passwords.") {
			r.Params[key] = []string{"REDACTED"}
		}
	}
}

// decodeForm fills the SDK input struct that in points to.
func (r *request) decodeForm(in any) error {
	if err := query.Decode(r.form, in); err != nil {
		return invalidValue("%v", err)
	}
	return nil
}

// unknownAction answers a query-protocol call that names no modelled operation.
func unknownAction(r *request) error {
	if r.form == nil {
		return faultf(http.StatusBadRequest, "MalformedQueryString", "The request body is not a valid form.")
	}
	return faultf(http.StatusBadRequest, "InvalidAction", "awssim does not model the operation %q of %s.", r.Operation, r.Service)
}

func invalidValue(format string, args ...any) error {
	return faultf(http.StatusBadRequest, "InvalidParameterValue", format, args...)
}

func invalidCombination(format string, args ...any) error {
	return faultf(http.StatusBadRequest, "InvalidParameterCombination", format, args...)
}

// notModelled refuses a parameter that AWS takes and the simulator does not.
func notModelled(what string) error {
	return invalidValue("awssim does not model %s.", what)
}
