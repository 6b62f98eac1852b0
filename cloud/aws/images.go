package aws

import (
	"cmp"
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/tffit/tffit/cloud"
)

// imagesByID includes deprecated images, which still launch.
func (r *reader) imagesByID(ctx context.Context, which selection) (map[string]*cloud.AWSImage, error) {
	return r.images(ctx, &ec2.DescribeImagesInput{Filters: which.filters, ImageIds: which.ids, IncludeDeprecated: aws.Bool(true)})
}

// images sets no page size: EC2 would cut its vast catalog into pages before it
// filters them.
func (r *reader) images(ctx context.Context, input *ec2.DescribeImagesInput) (map[string]*cloud.AWSImage, error) {
	found := map[string]*cloud.AWSImage{}
	return found, eachPage(ctx, r.ec2.DescribeImages, input, &input.NextToken, func(page *ec2.DescribeImagesOutput) *string {
		for _, i := range page.Images {
			image := &cloud.AWSImage{Name: aws.ToString(i.Name), CreatedAt: aws.ToString(i.CreationDate), RootDevice: aws.ToString(i.RootDeviceName)}
			for _, mapping := range i.BlockDeviceMappings {
				ebs := cmp.Or(mapping.Ebs, &types.EbsBlockDevice{})
				image.Devices = append(image.Devices, cloud.AWSDevice{
					Name: aws.ToString(mapping.DeviceName), NoVolume: mapping.Ebs == nil,
					Type: string(ebs.VolumeType), SizeGiB: number(ebs.VolumeSize), IOPS: number(ebs.Iops),
				})
			}
			found[aws.ToString(i.ImageId)] = image
		}
		return page.NextToken
	})
}

// template reads one version of a launch template.
func (r *reader) template(ctx context.Context, keys []string) (map[string]*cloud.AWSTemplate, error) {
	name, version, _ := strings.Cut(keys[0], ":")
	input := &ec2.DescribeLaunchTemplateVersionsInput{LaunchTemplateName: &name, Versions: []string{version}}
	if strings.HasPrefix(name, "lt-") {
		input.LaunchTemplateId, input.LaunchTemplateName = &name, nil
	}
	reply, err := r.ec2.DescribeLaunchTemplateVersions(ctx, input)
	if code := errorCode(err); strings.HasPrefix(code, "InvalidLaunchTemplate") && strings.Contains(code, "NotFound") {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	// EC2 refuses a version that does not exist.
	if len(reply.LaunchTemplateVersions) == 0 {
		return nil, errNonsense
	}
	return map[string]*cloud.AWSTemplate{keys[0]: templateOf(reply.LaunchTemplateVersions[0].LaunchTemplateData)}, nil
}

func templateOf(data *types.ResponseLaunchTemplateData) *cloud.AWSTemplate {
	data = cmp.Or(data, &types.ResponseLaunchTemplateData{})
	placement := cmp.Or(data.Placement, &types.LaunchTemplatePlacement{})
	template := &cloud.AWSTemplate{
		Type: string(data.InstanceType), Image: aws.ToString(data.ImageId),
		Zone: aws.ToString(placement.AvailabilityZone), Tenancy: string(placement.Tenancy),
		Market:     string(cmp.Or(data.InstanceMarketOptions, &types.LaunchTemplateInstanceMarketOptions{}).MarketType),
		Interfaces: int64(len(data.NetworkInterfaces)),
	}
	for _, card := range data.NetworkInterfaces {
		template.Subnet = cmp.Or(template.Subnet, aws.ToString(card.SubnetId))
	}
	for _, mapping := range data.BlockDeviceMappings {
		ebs := cmp.Or(mapping.Ebs, &types.LaunchTemplateEbsBlockDevice{})
		template.Devices = append(template.Devices, cloud.AWSDevice{
			Name: aws.ToString(mapping.DeviceName), NoVolume: mapping.Ebs == nil, Snapshot: aws.ToString(ebs.SnapshotId),
			Type: string(ebs.VolumeType), SizeGiB: number(ebs.VolumeSize), IOPS: number(ebs.Iops),
		})
	}
	return template
}
