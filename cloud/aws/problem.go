package aws

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/cloud/internal/readonly"
)

// A problem is a failed call. Its reason names the error's code and never the
// message, which may repeat a key or a signed request.
type problem struct {
	status cloud.Status
	reason string
	// badLogin means that no call can succeed, and silent that nothing answered.
	badLogin, silent bool
}

var (
	plainCode    = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9.]{0,63}$`)
	errPagesLoop = errors.New("sent the same page twice")
	errNonsense  = errors.New("sent an answer that made no sense")
)

func errorCode(err error) string {
	var api smithy.APIError
	if errors.As(err, &api) && plainCode.MatchString(api.ErrorCode()) && api.ErrorCode() != "UnknownError" {
		return api.ErrorCode()
	}
	return ""
}

// replyOf returns the reply to a failed call. Its status is zero if nothing answered.
func replyOf(err error) *smithyhttp.Response {
	var failed *smithyhttp.ResponseError
	if errors.As(err, &failed) && failed.Response != nil && failed.Response.Response != nil {
		return failed.Response
	}
	return &smithyhttp.Response{Response: &http.Response{}}
}

func explain(service string, err error) problem {
	p, code, httpStatus := problem{status: cloud.Failed}, errorCode(err), replyOf(err).StatusCode
	switch {
	case errors.Is(err, errPagesLoop):
		p.reason = fmt.Sprintf("%s %v", service, errPagesLoop)
	case throttled(err):
		p.reason = fmt.Sprintf("%s kept answering %s", service, cmp.Or(code, http.StatusText(httpStatus)))
	case code != "":
		p.reason = fmt.Sprintf("%s answered %s", service, code)
	case httpStatus >= http.StatusMultipleChoices:
		p.reason = fmt.Sprintf("%s answered %d %s", service, httpStatus, http.StatusText(httpStatus))
	case httpStatus != 0, errors.Is(err, errNonsense):
		p.reason = fmt.Sprintf("%s %v", service, errNonsense)
	default:
		p.reason, p.silent = service+" "+readonly.Explain(err), true
	}
	switch code {
	case "AuthFailure", "InvalidClientTokenId", "UnrecognizedClientException", "SignatureDoesNotMatch",
		"InvalidSignatureException", "ExpiredToken", "ExpiredTokenException", "RequestExpired":
		p.badLogin = true
	case "UnauthorizedOperation", "AccessDenied", "AccessDeniedException":
		p.status = cloud.Denied
	case "InvalidAction", "UnsupportedOperation", "NoSuchResourceException":
		p.status = cloud.Absent
	default:
		if httpStatus == http.StatusForbidden && !throttled(err) {
			p.status = cloud.Denied
		}
	}
	return p
}

func (p problem) asError() error {
	if p.silent {
		return fmt.Errorf("%s; check the region, the network and any endpoint override", p.reason)
	}
	return fmt.Errorf("the login was refused: %s; check that the credentials are right and have not expired", p.reason)
}
