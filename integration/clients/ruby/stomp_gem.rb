# frozen_string_literal: true

# The cases for the stomp gem, which speaks STOMP 1.0 unless it is asked for more.

require 'stomp'
require 'uri'

URL = URI(ENV.fetch('GATEWAY_URL'))
NAME = ENV.fetch('NAME')
QUEUE = "/queue/#{NAME}".freeze
TOPIC = "/topic/#{NAME}".freeze
CUE = "/queue/#{NAME}.cue".freeze
CLIENT_ID = { 'client-id': NAME }.freeze
DURABLE = { 'activemq.subscriptionName': 'prices' }.freeze
VERSION_1_2 = { 'accept-version': '1.2', host: URL.host }.freeze
INBOX = Queue.new

def connect(headers = {})
  ssl = URL.scheme == 'stomp+tls' && Stomp::SSLParams.new(ts_files: ENV.fetch('CA_FILE'))
  Stomp::Client.new(hosts: [{ host: URL.host, port: URL.port, ssl: ssl }], connect_headers: headers)
end

def subscribe(client, destination, headers = {})
  client.subscribe(destination, { ack: 'client' }.merge(headers)) { |message| INBOX << message }
end

def expect(body, headers = {})
  message = INBOX.pop
  return message if message.body.b == body.b && headers <= message.headers

  raise "wanted #{body.inspect} with #{headers}, got #{message.body.inspect} with #{message.headers}"
end

def send_and_receive
  client = connect
  client.publish(QUEUE, "\0\xff\0".b)
  client.publish(QUEUE, 'naïve ☃', note: 'a:b')
  subscribe(client, QUEUE)
  client.ack(expect("\0\xff\0"))
  expect('naïve ☃', 'note' => 'a:b')
  client.close
end

def backlog
  client = connect
  subscribe(client, QUEUE)
  (1..500).each { |n| client.ack(expect(n.to_s * n)) }
  client.close
end

def durable
  client = connect(CLIENT_ID)
  subscribe(client, TOPIC, DURABLE)
  client.close

  client = connect(CLIENT_ID)
  client.publish(TOPIC, 'kept')
  subscribe(client, TOPIC, DURABLE)
  client.ack(expect('kept'))
  client.unsubscribe(TOPIC, DURABLE)
  client.publish(TOPIC, 'not kept')
  subscribe(client, TOPIC, DURABLE)
  client.publish(TOPIC, 'new')
  expect('new')
  client.close
end

def hasty
  100.times do
    client = connect(CLIENT_ID)
    subscribe(client, TOPIC, DURABLE)
    client.publish(QUEUE, 'parting')
    client.close
  end
end

def reconnect
  client = connect(CLIENT_ID)
  subscribe(client, TOPIC, DURABLE)
  client.publish(CUE, 'ready')
  client.ack(expect('missed'))
  client.publish(QUEUE, 'resumed')
  client.close
end

# The gem would get over these troubles, and tell only its logger.
class StrictLogger
  def on_hbread_fail(*) = Thread.main.raise('a heart-beat did not come')
  def on_connecting(*) = Thread.main.raise('the client had to reconnect')
end

def heart_beats
  client = connect(VERSION_1_2.merge('heart-beat': '2000,2000'))
  client.set_logger(StrictLogger.new)
  sleep 7
  client.publish(QUEUE, 'alive')
  client.close
end

def transaction
  client = connect
  subscribe(client, QUEUE)
  { 'aborted' => :abort, 'committed' => :commit }.each do |body, ending|
    client.begin(body)
    client.publish(QUEUE, body, transaction: body)
    client.public_send(ending, body)
  end
  client.begin('take')
  client.ack(expect('committed'), transaction: 'take')
  client.commit('take')
  client.close
end

def nack
  client = connect(VERSION_1_2)
  subscribe(client, QUEUE, ack: 'client-individual')
  client.publish(QUEUE, 'again')
  client.nack(expect('again'))
  client.ack(expect('again', 'redelivered' => 'true'))
  client.close
end

# The gem's own NACK acknowledges a message, and sends it again with all the headers that it came with.
def unreceive
  [{}, VERSION_1_2].each do |headers|
    client = connect(headers)
    subscribe(client, QUEUE)
    client.publish(QUEUE, 'again')
    client.unreceive(expect('again'))
    client.ack(expect('again', 'retry_count' => '1'))
    client.close
  end
end

def request
  client = connect
  subscribe(client, '/temp-queue/replies')
  client.publish(CUE, 'ping', 'reply-to': '/temp-queue/replies', 'correlation-id': '42')
  expect('pong', 'correlation-id' => '42')
  client.close
end

send(ARGV.fetch(0))
