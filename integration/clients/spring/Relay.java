package relay;

import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.File;
import java.net.URI;
import javax.net.ssl.SSLException;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.event.EventListener;
import org.springframework.messaging.handler.annotation.MessageMapping;
import org.springframework.messaging.simp.annotation.SendToUser;
import org.springframework.messaging.simp.broker.BrokerAvailabilityEvent;
import org.springframework.messaging.simp.config.MessageBrokerRegistry;
import org.springframework.messaging.simp.stomp.StompReactorNettyCodec;
import org.springframework.messaging.tcp.reactor.ReactorNettyTcpClient;
import org.springframework.stereotype.Controller;
import org.springframework.web.socket.config.annotation.EnableWebSocketMessageBroker;
import org.springframework.web.socket.config.annotation.StompEndpointRegistry;
import org.springframework.web.socket.config.annotation.WebSocketMessageBrokerConfigurer;

/** A Spring Boot application whose WebSocket clients reach the gateway through the STOMP broker relay. */
@SpringBootApplication
@EnableWebSocketMessageBroker
@Controller
public class Relay implements WebSocketMessageBrokerConfigurer {
  private static final URI GATEWAY = URI.create(System.getenv("GATEWAY_URL"));

  public static void main(String[] arguments) {
    SpringApplication.run(Relay.class, arguments);
  }

  @Override
  public void registerStompEndpoints(StompEndpointRegistry endpoints) {
    endpoints.setPreserveReceiveOrder(true).addEndpoint("/stomp");
  }

  @Override
  public void configureMessageBroker(MessageBrokerRegistry registry) {
    registry.setApplicationDestinationPrefixes("/app").setPreservePublishOrder(true);
    var relay = registry.enableStompBrokerRelay("/queue", "/topic")
        .setRelayHost(GATEWAY.getHost())
        .setRelayPort(GATEWAY.getPort());
    if (GATEWAY.getScheme().equals("stomp+tls")) {
      relay.setTcpClient(new ReactorNettyTcpClient<>(
          tcp -> tcp.host(GATEWAY.getHost()).port(GATEWAY.getPort()).secure(tls -> tls.sslContext(trustGateway())),
          new StompReactorNettyCodec()));
    }
  }

  private static SslContext trustGateway() {
    try {
      return SslContextBuilder.forClient().trustManager(new File(System.getenv("CA_FILE"))).build();
    } catch (SSLException e) {
      throw new IllegalStateException(e);
    }
  }

  @MessageMapping("/greet")
  @SendToUser("/queue/greetings")
  String greet(String name) {
    return "Hello, " + name;
  }

  @EventListener
  void report(BrokerAvailabilityEvent event) {
    System.out.println("broker available: " + event.isBrokerAvailable());
  }
}
