package awssim_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regionwise/regionwise/awssim"
)

func withLockTable(t *testing.T, opts *awssim.Options) *dynamodb.Client {
	c := dynamodb.NewFromConfig(awssim.New(opts).Config(), func(o *dynamodb.Options) { o.Retryer = aws.NopRetryer{} })
	require.Empty(t, answer(c.CreateTable(t.Context(), &dynamodb.CreateTableInput{
		TableName: new("locks"), BillingMode: types.BillingModePayPerRequest, DeletionProtectionEnabled: new(true),
		KeySchema:            []types.KeySchemaElement{{AttributeName: new("LockID"), KeyType: types.KeyTypeHash}},
		AttributeDefinitions: []types.AttributeDefinition{{AttributeName: new("LockID"), AttributeType: types.ScalarAttributeTypeS}},
	})))
	return c
}

func TestDynamoDBTakesItsTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, ctx, name, arn := withLockTable(t, nil), t.Context(), new("locks"), new("arn:aws:dynamodb:us-east-1:123456789012:table/locks")
		backups := func() string {
			return answer(c.UpdateContinuousBackups(ctx, &dynamodb.UpdateContinuousBackupsInput{
				TableName: name, PointInTimeRecoverySpecification: &types.PointInTimeRecoverySpecification{PointInTimeRecoveryEnabled: new(true)},
			}))
		}
		tag := func() string {
			return answer(c.TagResource(ctx, &dynamodb.TagResourceInput{ResourceArn: arn, Tags: []types.Tag{{Key: new("a"), Value: new("b")}}}))
		}
		unprotect := func() string {
			return answer(c.UpdateTable(ctx, &dynamodb.UpdateTableInput{TableName: name, DeletionProtectionEnabled: new(false)}))
		}
		remove := func() string { return answer(c.DeleteTable(ctx, &dynamodb.DeleteTableInput{TableName: name})) }

		assert.Equal(t, []string{"TableNotFoundException", "ResourceNotFoundException", "ResourceInUseException"}, []string{backups(), tag(), remove()})
		time.Sleep(6 * time.Second)
		assert.Equal(t, []string{"ContinuousBackupsUnavailableException", "ValidationException"}, []string{backups(), remove()})
		time.Sleep(6 * time.Second)
		require.Empty(t, backups()+unprotect()+tag())
		assert.Equal(t, []string{"ThrottlingException", "LimitExceededException", "ResourceInUseException"}, []string{unprotect(), tag(), remove()})
		tags, err := c.ListTagsOfResource(ctx, &dynamodb.ListTagsOfResourceInput{ResourceArn: arn})
		require.NoError(t, err)
		assert.Empty(t, tags.Tags, "reads lag")
		time.Sleep(3 * time.Second)
		require.Empty(t, remove()+remove())
		time.Sleep(6 * time.Second)
		assert.Equal(t, "ResourceNotFoundException", remove())
	})
}

func TestDynamoDBConditions(t *testing.T) {
	c := withLockTable(t, &awssim.Options{NoDelays: true})
	item := map[string]types.AttributeValue{"LockID": &types.AttributeValueMemberS{Value: "a"}, "Beats": &types.AttributeValueMemberN{Value: "9"}}
	require.Empty(t, answer(c.PutItem(t.Context(), &dynamodb.PutItemInput{TableName: new("locks"), Item: item})))
	const failed, invalid = "ConditionalCheckFailedException", "ValidationException"
	for condition, want := range map[string]string{
		"Beats < :ten": "", "Beats >= :ten": failed, "Beats <> :ten": "", "Gone < :ten": failed, "LockID = :ten": failed,
		"attribute_exists(LockID) OR Beats = :ten AND Gone = :ten":        "",
		"(attribute_exists(LockID) or Beats = :ten) and NOT Beats < :ten": failed,
		"attribute_not_exists(LockID)":                                    invalid, // :ten is unused
		"Owner = :ten":                                                    invalid, "Beats < :ten AND": invalid, "begins_with(LockID, :ten)": invalid,
	} {
		assert.Equal(t, want, answer(c.PutItem(t.Context(), &dynamodb.PutItemInput{
			TableName: new("locks"), Item: item, ConditionExpression: &condition,
			ExpressionAttributeValues: map[string]types.AttributeValue{":ten": &types.AttributeValueMemberN{Value: "10"}},
		})), condition)
	}
}
