package aws

import (
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/servicequotas"
	"github.com/aws/aws-sdk-go-v2/service/servicequotas/types"

	"github.com/tffit/tffit/cloud"
)

const noSuchQuota = "NoSuchResourceException"

// quota reads one limit: the account's own, or else the default.
func (r *reader) quota(ctx context.Context, keys []string) (map[string]cloud.AWSQuota, error) {
	service, code, _ := strings.Cut(keys[0], "/")
	own, err := r.quotas.GetServiceQuota(ctx, &servicequotas.GetServiceQuotaInput{ServiceCode: &service, QuotaCode: &code})
	var quota *types.ServiceQuota
	switch {
	case err == nil:
		quota = own.Quota
	case errorCode(err) != noSuchQuota:
		return nil, err
	default:
		usual, err := r.quotas.GetAWSDefaultServiceQuota(ctx, &servicequotas.GetAWSDefaultServiceQuotaInput{ServiceCode: &service, QuotaCode: &code})
		if err != nil {
			return nil, err
		}
		quota = usual.Quota
	}
	if quota == nil || quota.Value == nil {
		return nil, errNonsense
	}
	return map[string]cloud.AWSQuota{keys[0]: {Name: aws.ToString(quota.QuotaName), Value: *quota.Value}}, nil
}
