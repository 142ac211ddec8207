// Package regionwise is the front page of a library of region-aware AWS
// resource lifecycles.
package regionwise
