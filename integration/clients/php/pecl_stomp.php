<?php
// The cases for the PECL stomp extension. It speaks STOMP 1.0, subscribes with client
// acknowledgement and a prefetch of one, and disconnects when its object goes away.

declare(strict_types=1);

define('QUEUE', '/queue/' . getenv('NAME'));
define('TOPIC', '/topic/' . getenv('NAME'));
define('CUE', QUEUE . '.cue');
define('CLIENT_ID', ['client-id' => getenv('NAME')]);
const DURABLE = ['activemq.subscriptionName' => 'prices'];

function connect(array $headers = []): Stomp
{
    return new Stomp(str_replace('stomp://', 'tcp://', getenv('GATEWAY_URL')), '', '', $headers);
}

function expect(Stomp $stomp, string $body, array $headers = []): StompFrame
{
    // A read gives up after two seconds.
    while (!$frame = $stomp->readFrame()) {
        if ($stomp->error()) {
            throw new StompException($stomp->error());
        }
    }
    if ($frame->body !== $body || array_diff_assoc($headers, $frame->headers)) {
        throw new LogicException("wanted $body with " . json_encode($headers) . ', got ' . print_r($frame, true));
    }
    return $frame;
}

function send_and_receive(): void
{
    $stomp = connect();
    $stomp->send(QUEUE, "\0\xff\0", ['content-length' => '3']);
    $stomp->send(QUEUE, 'naïve ☃', ['note' => 'a:b', 'receipt' => 'sent']) or throw new LogicException($stomp->error());
    $stomp->subscribe(QUEUE);
    $stomp->ack(expect($stomp, "\0\xff\0"));
    expect($stomp, 'naïve ☃', ['note' => 'a:b']);
}

function backlog(): void
{
    $stomp = connect();
    $stomp->subscribe(QUEUE, ['activemq.prefetchSize' => '100']);
    foreach (range(1, 500) as $n) {
        $stomp->ack(expect($stomp, str_repeat("$n", $n)));
    }
}

function durable(): void
{
    $stomp = connect(CLIENT_ID);
    $stomp->subscribe(TOPIC, DURABLE);
    unset($stomp);

    $stomp = connect(CLIENT_ID);
    $stomp->send(TOPIC, 'kept');
    $stomp->subscribe(TOPIC, DURABLE);
    $stomp->ack(expect($stomp, 'kept'));
    $stomp->unsubscribe(TOPIC, DURABLE);
    $stomp->send(TOPIC, 'not kept');
    $stomp->subscribe(TOPIC, DURABLE);
    $stomp->send(TOPIC, 'new');
    expect($stomp, 'new');
}

function hasty(): void
{
    for ($i = 0; $i < 100; $i++) {
        $stomp = connect(CLIENT_ID);
        $stomp->subscribe(TOPIC, DURABLE);
        $stomp->send(QUEUE, 'parting');
        unset($stomp);
    }
}

// The extension leaves reconnecting to the program.
function reconnect(): void
{
    $stomp = connect(CLIENT_ID);
    $stomp->subscribe(TOPIC, DURABLE);
    $stomp->send(CUE, 'ready');
    while (true) {
        try {
            if (!$stomp) {
                $stomp = connect(CLIENT_ID);
                $stomp->subscribe(TOPIC, DURABLE);
            }
            $stomp->ack(expect($stomp, 'missed'));
            $stomp->send(QUEUE, 'resumed');
            return;
        } catch (StompException $trouble) {
            echo $trouble->getMessage(), "\n";
            $stomp = null;
            usleep(200_000);
        }
    }
}

function transaction(): void
{
    $stomp = connect();
    $stomp->subscribe(QUEUE);
    foreach (['aborted' => $stomp->abort(...), 'committed' => $stomp->commit(...)] as $body => $end) {
        $stomp->begin($body);
        $stomp->send(QUEUE, $body, ['transaction' => $body]);
        $end($body);
    }
    $stomp->begin('take');
    $stomp->ack(expect($stomp, 'committed'), ['transaction' => 'take']);
    $stomp->commit('take');
}

function nack(): void
{
    $stomp = connect();
    $stomp->subscribe(QUEUE);
    $stomp->send(QUEUE, 'again');
    $stomp->nack(expect($stomp, 'again'));
    $stomp->ack(expect($stomp, 'again', ['redelivered' => 'true']));
}

function request(): void
{
    $stomp = connect();
    $stomp->subscribe('/temp-queue/replies');
    $stomp->send(CUE, 'ping', ['reply-to' => '/temp-queue/replies', 'correlation-id' => '42']);
    expect($stomp, 'pong', ['correlation-id' => '42']);
}

$argv[1]();
