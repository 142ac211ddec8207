package validate_test

import (
	"errors"
	"fmt"

	"github.com/regionwise/regionwise/validate"
)

func ExampleList() {
	var l validate.List
	l.Range("replicas", 7, 0, 5)
	l.Text("description", "carts", 3)
	validate.OneOf(&l, validate.Path("logs").Index(0).Field("format"), "xml", "json", "text")
	l.Set("zones", []string{"a", "A"}, func(*validate.List, validate.Path, string) {})
	l.Add(validate.Path("tags").Key("a\nb"), validate.Invalid, "is odd")

	if all, ok := errors.AsType[*validate.Error](l.Err()); ok {
		for _, issue := range all.Issues {
			fmt.Println(issue.Code, issue)
		}
		fmt.Println(all.Has("replicas", validate.OutOfRange))
	}
	// Output:
	// out-of-range replicas: is 7; must be from 0 to 5
	// out-of-range description: has 5 characters; at most 3 are allowed
	// invalid logs[0].format: is "xml"; must be one of ["json" "text"]
	// duplicate zones[1]: "A" appears twice
	// invalid tags[a\nb]: is odd
	// true
}
