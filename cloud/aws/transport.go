package aws

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"golang.org/x/net/http/httpproxy"

	"github.com/tffit/tffit/cloud/internal/readonly"
)

// logins are the actions that hand out credentials, apart from those named Get.
var logins = []string{"AssumeRole", "AssumeRoleWithWebIdentity", "CreateToken", "CreateOAuth2Token", "getToken"}

// refuseWrites stops any other action before its request is built. Every call to
// AWS is a POST, so the action is what tells a read. The guard is part of the
// configuration, and so covers the clients that the SDK makes to log in.
func refuseWrites(stack *middleware.Stack) error {
	action := stack.ID()
	reads := slices.ContainsFunc([]string{"Describe", "Get", "List"}, func(verb string) bool { return strings.HasPrefix(action, verb) })
	if reads || slices.Contains(logins, action) {
		return nil
	}
	return fmt.Errorf("%w: %s", readonly.ErrWrite, action)
}

// logAttempts describes each attempt at a request by its host and action alone.
func logAttempts(stack *middleware.Stack) error {
	return stack.Deserialize.Add(middleware.DeserializeMiddlewareFunc("tffitLog",
		func(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (middleware.DeserializeOutput, middleware.Metadata, error) {
			start, outcome := time.Now(), "no answer"
			out, metadata, err := next.HandleDeserialize(ctx, in)
			if reply, ok := out.RawResponse.(*smithyhttp.Response); ok && err == nil {
				outcome = strconv.Itoa(reply.StatusCode)
			}
			if request, ok := in.Request.(*smithyhttp.Request); ok {
				readonly.Log(ctx, fmt.Sprintf("%s %s://%s %s: %s in %s",
					request.Method, request.URL.Scheme, request.URL.Host, stack.ID(), outcome, time.Since(start).Round(time.Millisecond)))
			}
			return out, metadata, err
		}), middleware.After)
}

func newHTTPClient(args arguments) (*awshttp.BuildableClient, error) {
	for _, name := range []string{"http_proxy", "https_proxy"} {
		if _, err := url.Parse(args[name]); err != nil {
			return nil, fmt.Errorf("%s is not a URL", name)
		}
	}
	proxies := httpproxy.FromEnvironment()
	proxies.HTTPProxy = cmp.Or(args["http_proxy"], proxies.HTTPProxy)
	// The provider sends HTTPS through http_proxy too.
	proxies.HTTPSProxy = cmp.Or(args["https_proxy"], args["http_proxy"], proxies.HTTPSProxy)
	proxies.NoProxy = cmp.Or(args["no_proxy"], proxies.NoProxy)
	proxyFor := proxies.ProxyFunc()

	client := awshttp.NewBuildableClient().WithTimeout(time.Minute)
	return client.WithTransportOptions(func(transport *http.Transport) {
		transport.TLSClientConfig.InsecureSkipVerify = args.isTrue("insecure")
		transport.Proxy = func(request *http.Request) (*url.URL, error) {
			// AWS never redirects these calls, and a signed one must reach no other
			// host. The SDK's client has no other hook that sees every hop.
			if request.Response != nil {
				return nil, readonly.ErrUnknownHost
			}
			return proxyFor(request.URL)
		}
	}), nil
}
