// Package rule is what the rules of all clouds are written with.
//
// A [Rule] is a value with its name, its text and its function. The function gets
// a [Pass], through which it reports, and the cloud's demand: what the plans ask
// for, worked out once and not changed afterwards. So the order of the rules does
// not matter.
//
// Whatever may be unknown is a [Fact]: a section of the snapshot (see [Read]), an
// argument in the plan (see [Arg]), or something that follows from those (see
// [Derive]). A fact holds a value, or the [Reason] why there is none. The value is
// had only from [Fact.Get], which files that reason as a gap of the rule that
// asked. A rule that forgets an unknown therefore ends as incomplete, not as a
// pass.
//
// An unknown that often makes no difference is better judged with [BothWays]. It
// then costs the verdict only where it could turn it.
package rule
