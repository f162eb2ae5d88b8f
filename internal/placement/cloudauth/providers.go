package cloudauth

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/ecr"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
	"golang.org/x/oauth2/google"
)

var ecrHost = regexp.MustCompile(`^\d{12}\.dkr[.-]ecr(?:-fips)?\.([a-z0-9-]+)\.[a-z.]+$`)

// loginToECR uses the SDK's usual chain, which covers IRSA and EKS Pod Identity.
func loginToECR(ctx context.Context, host string) (login, error) {
	settings, err := config.LoadDefaultConfig(ctx, config.WithRegion(ecrHost.FindStringSubmatch(host)[1]))
	if err != nil {
		return login{}, err
	}
	output, err := ecr.NewFromConfig(settings).GetAuthorizationToken(ctx, &ecr.GetAuthorizationTokenInput{})
	if err != nil {
		return login{}, err
	}
	if len(output.AuthorizationData) == 0 {
		return login{}, errors.New("ECR gave no token")
	}
	data := output.AuthorizationData[0]
	token, err := base64.StdEncoding.DecodeString(aws.ToString(data.AuthorizationToken))
	username, password, _ := strings.Cut(string(token), ":")
	return login{username, password, time.Until(aws.ToTime(data.ExpiresAt))}, err
}

// loginToArtifactRegistry uses Application Default Credentials, which cover GKE's Workload Identity.
func loginToArtifactRegistry(ctx context.Context, _ string) (login, error) {
	source, err := google.DefaultTokenSource(ctx, "https://www.googleapis.com/auth/cloud-platform")
	if err != nil {
		return login{}, err
	}
	token, err := source.Token()
	if err != nil {
		return login{}, err
	}
	return login{"oauth2accesstoken", token.AccessToken, time.Until(token.Expiry)}, nil
}

const (
	acrUsername = "00000000-0000-0000-0000-000000000000"
	// ACR does not say how long its refresh token lasts. It is documented as three hours.
	acrLifetime = 3 * time.Hour
)

// loginToACR exchanges a Microsoft Entra token for the registry's refresh token, which is used as a password.
func loginToACR(ctx context.Context, host string) (login, error) {
	token, err := entraToken(ctx)
	if err != nil {
		return login{}, err
	}
	form := url.Values{"grant_type": {"access_token"}, "service": {host}, "tenant": {os.Getenv("AZURE_TENANT_ID")}, "access_token": {token.AccessToken}}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "https://"+host+"/oauth2/exchange", strings.NewReader(form.Encode()))
	if err != nil {
		return login{}, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := oauth2.NewClient(ctx, nil).Do(request)
	if err != nil {
		return login{}, err
	}
	defer response.Body.Close()
	var answer struct {
		RefreshToken string `json:"refresh_token"`
	}
	if json.NewDecoder(response.Body).Decode(&answer) != nil || answer.RefreshToken == "" {
		return login{}, fmt.Errorf("%s answered the token exchange with %s and no token", host, response.Status)
	}
	return login{acrUsername, answer.RefreshToken, acrLifetime}, nil
}

// entraToken uses the variables and the file that AKS's workload identity gives a pod.
func entraToken(ctx context.Context) (*oauth2.Token, error) {
	assertion, err := os.ReadFile(os.Getenv("AZURE_FEDERATED_TOKEN_FILE"))
	if err != nil {
		return nil, fmt.Errorf("reading $AZURE_FEDERATED_TOKEN_FILE, which the pod label azure.workload.identity/use=true sets: %w", err)
	}
	authority := strings.TrimSuffix(cmp.Or(os.Getenv("AZURE_AUTHORITY_HOST"), "https://login.microsoftonline.com"), "/")
	exchange := clientcredentials.Config{
		ClientID:  os.Getenv("AZURE_CLIENT_ID"),
		TokenURL:  authority + "/" + os.Getenv("AZURE_TENANT_ID") + "/oauth2/v2.0/token",
		AuthStyle: oauth2.AuthStyleInParams,
		// Unlike the scope of Resource Manager, this one gives access only to registries.
		Scopes: []string{"https://containerregistry.azure.net/.default"},
		EndpointParams: url.Values{
			"client_assertion_type": {"urn:ietf:params:oauth:client-assertion-type:jwt-bearer"},
			"client_assertion":      {strings.TrimSpace(string(assertion))},
		},
	}
	return exchange.Token(ctx)
}
