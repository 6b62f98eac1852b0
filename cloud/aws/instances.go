package aws

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/smithy-go"

	"github.com/tffit/tffit/cloud"
)

func (r *reader) instances(ctx context.Context, where []types.Filter) (map[string]*cloud.AWSInstance, error) {
	found := map[string]*cloud.AWSInstance{}
	input := &ec2.DescribeInstancesInput{Filters: where, MaxResults: aws.Int32(1000)}
	return found, eachPage(ctx, r.ec2.DescribeInstances, input, &input.NextToken, func(page *ec2.DescribeInstancesOutput) *string {
		for _, reservation := range page.Reservations {
			for _, instance := range reservation.Instances {
				found[aws.ToString(instance.InstanceId)] = instanceOf(instance)
			}
		}
		return page.NextToken
	})
}

func instanceOf(i types.Instance) *cloud.AWSInstance {
	placement := cmp.Or(i.Placement, &types.Placement{})
	instance := &cloud.AWSInstance{
		State: string(cmp.Or(i.State, &types.InstanceState{}).Name), Type: string(i.InstanceType),
		Zone: aws.ToString(placement.AvailabilityZone), Subnet: aws.ToString(i.SubnetId), Image: aws.ToString(i.ImageId),
		Spot:       i.InstanceLifecycle == types.InstanceLifecycleTypeSpot,
		Exempt:     placement.Tenancy == types.TenancyHost || i.InstanceLifecycle == types.InstanceLifecycleTypeCapacityBlock,
		Interfaces: int64(len(i.NetworkInterfaces)),
	}
	for _, mapping := range i.BlockDeviceMappings {
		if ebs := mapping.Ebs; ebs != nil && ebs.Status != types.AttachmentStatusDetached {
			instance.Attachments = append(instance.Attachments, cloud.AWSAttachment{
				Volume: aws.ToString(ebs.VolumeId), Instance: aws.ToString(i.InstanceId), Device: aws.ToString(mapping.DeviceName),
				State: string(ebs.Status), DeleteOnTermination: aws.ToBool(ebs.DeleteOnTermination),
			})
		}
	}
	return instance
}

// A tally counts instances. Its keys have no Count.
type tally map[cloud.AWSUse]int64

func (t tally) uses() (uses []cloud.AWSUse) {
	for _, use := range slices.SortedFunc(maps.Keys(t), func(a, b cloud.AWSUse) int {
		return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(strconv.FormatBool(a.Spot), strconv.FormatBool(b.Spot)))
	}) {
		use.Count = t[use]
		uses = append(uses, use)
	}
	return uses
}

func (r *reader) running(ctx context.Context) ([]cloud.AWSUse, error) {
	states := []string{"pending", "running"}
	instances, err := r.instances(ctx, filters(map[string][]string{"instance-state-name": states}))
	counts := tally{}
	for _, instance := range instances {
		if !instance.Exempt && slices.Contains(states, instance.State) {
			counts[cloud.AWSUse{Type: instance.Type, Spot: instance.Spot}]++
		}
	}
	return counts.uses(), err
}

func (r *reader) reserved(ctx context.Context) ([]cloud.AWSUse, error) {
	counts := tally{}
	input := &ec2.DescribeCapacityReservationsInput{Filters: filters(map[string][]string{"state": {"active"}}), MaxResults: aws.Int32(1000)}
	err := eachPage(ctx, r.ec2.DescribeCapacityReservations, input, &input.NextToken, func(page *ec2.DescribeCapacityReservationsOutput) *string {
		for _, reservation := range page.CapacityReservations {
			// One that another account shares counts against that account.
			own := r.account == "" || aws.ToString(reservation.OwnerId) == r.account
			if unused := number(reservation.AvailableInstanceCount); own && unused > 0 &&
				reservation.ReservationType != types.CapacityReservationTypeCapacityBlock {
				counts[cloud.AWSUse{Type: aws.ToString(reservation.InstanceType)}] += unused
			}
		}
		return page.NextToken
	})
	// EC2 gives each of its faults a code. An emulator that lacks the call does not.
	if errorCode(err) == "" && statusOf(err) == http.StatusInternalServerError {
		err = &smithy.GenericAPIError{Code: "InvalidAction"}
	}
	return counts.uses(), err
}

func (r *reader) instanceTypes(ctx context.Context, where []types.Filter) (map[string]*cloud.AWSInstanceType, error) {
	found := map[string]*cloud.AWSInstanceType{}
	input := &ec2.DescribeInstanceTypesInput{Filters: where, MaxResults: aws.Int32(100)}
	return found, eachPage(ctx, r.ec2.DescribeInstanceTypes, input, &input.NextToken, func(page *ec2.DescribeInstanceTypesOutput) *string {
		for _, info := range page.InstanceTypes {
			ebs := cmp.Or(info.EbsInfo, &types.EbsInfo{})
			found[string(info.InstanceType)] = &cloud.AWSInstanceType{
				VCPUs: number(cmp.Or(info.VCpuInfo, &types.VCpuInfo{}).DefaultVCpus), Hypervisor: string(info.Hypervisor),
				MaxVolumes: number(ebs.MaximumEbsAttachments), SharedSlots: ebs.AttachmentLimitType == types.AttachmentLimitTypeShared,
			}
		}
		return page.NextToken
	})
}

func (r *reader) offerings(ctx context.Context, where []types.Filter) (map[string][]string, error) {
	zones := map[string][]string{}
	input := &ec2.DescribeInstanceTypeOfferingsInput{Filters: where, LocationType: types.LocationTypeAvailabilityZone, MaxResults: aws.Int32(1000)}
	err := eachPage(ctx, r.ec2.DescribeInstanceTypeOfferings, input, &input.NextToken, func(page *ec2.DescribeInstanceTypeOfferingsOutput) *string {
		for _, offering := range page.InstanceTypeOfferings {
			name := string(offering.InstanceType)
			zones[name] = append(zones[name], aws.ToString(offering.Location))
		}
		return page.NextToken
	})
	for _, list := range zones {
		slices.Sort(list)
	}
	return zones, err
}
