package cloud

// AWS is what was read from one AWS target.
type AWS struct{}

// AWSQuery asks for sections of one AWS target.
type AWSQuery struct{}
