package openstack

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/tffit/tffit/cloud"
)

// A problem is why a section was not read. Its reason goes into snapshots and
// reports, so it never quotes the cloud's reply.
type problem struct {
	status cloud.Status
	reason string
	// code is the HTTP status, if one was the cause.
	code int
}

func (p *problem) Error() string { return p.reason }

func failed(format string, args ...any) error {
	return &problem{status: cloud.Failed, reason: fmt.Sprintf(format, args...)}
}

func denied(format string, args ...any) error {
	return &problem{status: cloud.Denied, reason: fmt.Sprintf(format, args...)}
}

func statusOf(err error) cloud.Status {
	var p *problem
	switch {
	case err == nil:
		return cloud.Read
	case errors.As(err, &p):
		return p.status
	}
	return cloud.Failed
}

func answered(err error, code int) bool {
	var p *problem
	return errors.As(err, &p) && p.code == code
}

func statusText(code int) string {
	return strings.TrimSpace(fmt.Sprintf("%d %s", code, http.StatusText(code)))
}

func sectionOf[T any](data T, err error) cloud.Section[T] {
	if err != nil {
		return unread[T](err)
	}
	return cloud.Known(data)
}

func unread[T any](err error) cloud.Section[T] {
	return cloud.Section[T]{Status: statusOf(err), Reason: err.Error()}
}

// dataOf is the reverse of sectionOf.
func dataOf[T any](section cloud.Section[T]) (T, error) {
	if !section.OK() {
		return section.Data, &problem{status: section.Status, reason: section.Why()}
	}
	return section.Data, nil
}
