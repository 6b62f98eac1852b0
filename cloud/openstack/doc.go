// Package openstack reads an OpenStack cloud into a snapshot, and never writes
// to it.
//
// It logs in as the Terraform provider does, then reads all sections at once.
// Each degrades on its own. An answer that cannot be believed, such as an empty
// list of flavors, is recorded as a failure and never as an absence.
//
// Gophercloud does the login. The other replies are decoded here, because its
// types drop what matters to a capacity check: quotas per volume type, pools of
// unknown size, and the difference between a hidden field and an empty one.
package openstack
