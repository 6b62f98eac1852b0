// Package eval evaluates a Terraform or OpenTofu configuration without its
// providers. It never downloads or runs anything.
//
// [Load] parses the modules and checks their references. [Config.Evaluate] then
// works out each instance on demand, and asks its caller what the instance will
// be like: that is where a state, a plan or a cloud's answer comes in.
//
// What cannot be known stays unknown. An unknown value carries marks that say
// which instances it comes from, or why tffit cannot tell.
package eval
