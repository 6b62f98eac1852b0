package aws

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/tffit/tffit/cloud"
)

func (r *reader) volumes(ctx context.Context, which selection) (map[string]*cloud.AWSVolume, error) {
	found := map[string]*cloud.AWSVolume{}
	input := &ec2.DescribeVolumesInput{Filters: which.filters, VolumeIds: which.ids, MaxResults: which.pageSize(500)}
	return found, eachPage(ctx, r.ec2.DescribeVolumes, input, &input.NextToken, func(page *ec2.DescribeVolumesOutput) *string {
		for _, volume := range page.Volumes {
			found[aws.ToString(volume.VolumeId)] = volumeOf(volume)
		}
		return page.NextToken
	})
}

func volumeOf(v types.Volume) *cloud.AWSVolume {
	volume := &cloud.AWSVolume{
		State: string(v.State), Type: string(v.VolumeType), SizeGiB: number(v.Size), IOPS: number(v.Iops),
		Zone: aws.ToString(v.AvailabilityZone), ZoneID: aws.ToString(v.AvailabilityZoneId),
		Encrypted: aws.ToBool(v.Encrypted), MultiAttach: aws.ToBool(v.MultiAttachEnabled),
	}
	for _, a := range v.Attachments {
		if a.State != types.VolumeAttachmentStateDetached {
			volume.Attachments = append(volume.Attachments, cloud.AWSAttachment{
				Volume: aws.ToString(v.VolumeId), Instance: aws.ToString(a.InstanceId), Device: aws.ToString(a.Device),
				State: string(a.State), DeleteOnTermination: aws.ToBool(a.DeleteOnTermination),
			})
		}
	}
	return volume
}

func (r *reader) storage(ctx context.Context) (map[string]cloud.AWSStorage, error) {
	volumes, err := confirmed(ctx, r.volumes, selection{}, having("status", "creating", "available", "in-use", "deleting", "error"))
	totals := map[string]cloud.AWSStorage{}
	for _, volume := range volumes {
		if total := totals[volume.Type]; volume.State != string(types.VolumeStateDeleted) {
			totals[volume.Type] = cloud.AWSStorage{GiB: total.GiB + volume.SizeGiB, IOPS: total.IOPS + volume.IOPS}
		}
	}
	return totals, err
}

func (r *reader) snapshots(ctx context.Context, which selection) (map[string]*int64, error) {
	sizes := map[string]*int64{}
	input := &ec2.DescribeSnapshotsInput{Filters: which.filters, SnapshotIds: which.ids, MaxResults: which.pageSize(1000)}
	return sizes, eachPage(ctx, r.ec2.DescribeSnapshots, input, &input.NextToken, func(page *ec2.DescribeSnapshotsOutput) *string {
		for _, snapshot := range page.Snapshots {
			sizes[aws.ToString(snapshot.SnapshotId)] = aws.Int64(number(snapshot.VolumeSize))
		}
		return page.NextToken
	})
}
