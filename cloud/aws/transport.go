package aws

import (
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
	proxies := map[string]*url.URL{}
	for scheme, name := range map[string]string{"http": "http_proxy", "https": "https_proxy"} {
		if args[name] == "" {
			continue
		}
		proxy, err := url.Parse(args[name])
		if err != nil {
			return nil, fmt.Errorf("%s is not a URL", name)
		}
		proxies[scheme] = proxy
	}
	return awshttp.NewBuildableClient().WithTimeout(time.Minute).WithTransportOptions(func(transport *http.Transport) {
		transport.TLSClientConfig.InsecureSkipVerify = args.isTrue("insecure")
		transport.Proxy = func(request *http.Request) (*url.URL, error) {
			// AWS never redirects these calls, and a signed one must reach no other
			// host. The SDK's client has no other hook that sees every hop.
			if request.Response != nil {
				return nil, readonly.ErrUnknownHost
			}
			proxy := proxies[request.URL.Scheme]
			if proxy == nil {
				// The provider sends HTTPS through http_proxy too.
				proxy = proxies["http"]
			}
			if proxy == nil {
				return http.ProxyFromEnvironment(request)
			}
			if bypasses(args["no_proxy"], request.URL.Hostname()) {
				return nil, nil
			}
			return proxy, nil
		}
	}), nil
}

func bypasses(noProxy, host string) bool {
	return slices.ContainsFunc(strings.Split(noProxy, ","), func(entry string) bool {
		entry = strings.TrimSpace(entry)
		return entry == "*" || entry != "" && strings.HasSuffix("."+host, "."+strings.TrimLeft(entry, "*."))
	})
}
