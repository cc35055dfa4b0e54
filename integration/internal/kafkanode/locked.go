//go:build linux

package kafkanode

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// The login of the locked listener, by PLAIN and, after AddSCRAM, by SCRAM.
const (
	User     = "gateway"
	Password = "test-password"
)

// lock makes a certificate, and returns the settings of the locked listener.
func (n *Node) lock(ctx context.Context) ([]string, error) {
	n.CAFile = n.path("ca.pem")
	store := []string{"-keystore", n.path("keys.p12"), "-storepass", Password, "-alias", "node"}
	err := run(ctx, "keytool", append(store, "-genkeypair", "-keyalg", "EC", "-dname", "CN=localhost", "-ext", "san=ip:127.0.0.1")...)
	if err == nil {
		err = run(ctx, "keytool", append(store, "-exportcert", "-rfc", "-file", n.CAFile)...)
	}
	const module = ".sasl.jaas.config=org.apache.kafka.common.security."
	return []string{
		"authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer", "super.users=User:ANONYMOUS",
		"ssl.keystore.type=PKCS12", "ssl.keystore.location=" + n.path("keys.p12"), "ssl.keystore.password=" + Password,
		"sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
		fmt.Sprintf("listener.name.sasl_ssl.plain%splain.PlainLoginModule required user_%s=%q;", module, User, Password),
		"listener.name.sasl_ssl.scram-sha-256" + module + "scram.ScramLoginModule required;",
		"listener.name.sasl_ssl.scram-sha-512" + module + "scram.ScramLoginModule required;",
	}, err
}

func (n *Node) administer(work func(*kgo.Client) error) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(n.Address))
	if err != nil {
		return err
	}
	defer client.Close()
	return work(client)
}

// AddSCRAM lets User log in by both SCRAM mechanisms, a moment later.
func (n *Node) AddSCRAM(ctx context.Context) error {
	return n.administer(func(client *kgo.Client) (problems error) {
		for _, mechanism := range []kadm.ScramMechanism{kadm.ScramSha256, kadm.ScramSha512} {
			altered, err := kadm.NewClient(client).AlterUserSCRAMs(ctx, nil, []kadm.UpsertSCRAM{{User: User, Mechanism: mechanism, Iterations: 4096, Password: Password}})
			problems = errors.Join(problems, err, altered.Error())
		}
		return problems
	})
}

// Grant gives exactly the rights that kafka.Describe lists, and waits until they count.
func (n *Node) Grant(ctx context.Context, description string) error {
	request := kmsg.NewPtrCreateACLsRequest()
	for line := range strings.Lines(description) {
		if words := strings.Fields(line); len(words) > 0 && words[0] == "kafka-acls.sh" {
			request.Creations = append(request.Creations, creationsOf(words)...)
		}
	}
	return n.administer(func(client *kgo.Client) error {
		response, err := request.RequestWith(ctx, client)
		for i := 0; err == nil && i < len(response.Results); i++ {
			if code := response.Results[i].ErrorCode; code != 0 {
				return fmt.Errorf("granting %+v: error %d", request.Creations[i], code)
			}
			err = awaitRight(ctx, client, request.Creations[i])
		}
		return err
	})
}

func creationsOf(words []string) (creations []kmsg.CreateACLsRequestCreation) {
	c := kmsg.CreateACLsRequestCreation{Host: "*", PermissionType: kmsg.ACLPermissionTypeAllow, ResourcePatternType: kmsg.ACLResourcePatternTypeLiteral}
	if slices.Contains(words, "prefixed") {
		c.ResourcePatternType = kmsg.ACLResourcePatternTypePrefixed
	}
	for i, value := range words[1:] {
		switch words[i] {
		case "--allow-principal":
			c.Principal = value
		case "--topic":
			c.ResourceType, c.ResourceName = kmsg.ACLResourceTypeTopic, strings.Trim(value, "'")
		case "--transactional-id":
			c.ResourceType, c.ResourceName = kmsg.ACLResourceTypeTransactionalId, value
		case "--operation":
			c.Operation, _ = kmsg.ParseACLOperation(value) // the broker refuses an unknown one
			creations = append(creations, c)
		}
	}
	return creations
}

// awaitRight polls, as the controller confirms a right before the broker has it.
func awaitRight(ctx context.Context, client *kgo.Client, c kmsg.CreateACLsRequestCreation) error {
	request := kmsg.NewPtrDescribeACLsRequest()
	request.ResourceType, request.ResourceName, request.ResourcePatternType = c.ResourceType, &c.ResourceName, c.ResourcePatternType
	request.Principal, request.Operation, request.PermissionType = &c.Principal, c.Operation, c.PermissionType
	for {
		if response, err := request.RequestWith(ctx, client); err != nil || len(response.Resources) > 0 {
			return err
		}
		time.Sleep(10 * time.Millisecond)
	}
}
