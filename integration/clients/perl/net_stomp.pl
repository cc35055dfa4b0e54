# The cases for Net::Stomp, which speaks STOMP 1.0, handles bytes, and has no heart-beats.

use v5.36;
use Net::Stomp;

my ( $scheme, $host, $port ) = $ENV{GATEWAY_URL} =~ m{^(.+)://(.+):(\d+)$};
my ( $queue, $topic, $cue ) = ( "/queue/$ENV{NAME}", "/topic/$ENV{NAME}", "/queue/$ENV{NAME}.cue" );
my %client_id = ( 'client-id' => $ENV{NAME} );
my %durably   = ( destination => $topic, ack => 'client', 'activemq.subscriptionName' => 'prices' );

sub open_stomp (%headers) {
    my %tls   = ( ssl => $scheme eq 'stomp+tls', ssl_options => { SSL_ca_file => $ENV{CA_FILE} } );
    my $stomp = Net::Stomp->new( { hostname => $host, port => $port, %tls } );
    my $reply = $stomp->connect( \%headers );
    $reply->command eq 'CONNECTED' or die 'refused: ', $reply->as_string;
    return $stomp;
}

sub expect ( $stomp, $body, %headers ) {
    my $frame = $stomp->receive_frame or die "lost the connection while waiting for $body";
    my @wrong = grep { ( $frame->headers->{$_} // '' ) ne $headers{$_} } keys %headers;
    die "wanted $body with (@{[ %headers ]}), got ", $frame->as_string
        if $frame->command ne 'MESSAGE' || $frame->body ne $body || @wrong;
    return $frame;
}

sub send_and_receive {
    my $stomp = open_stomp();
    $stomp->send( { destination => $queue, body => "\0\xff\0", bytes_message => 1 } );
    $stomp->send_with_receipt( { destination => $queue, body => 'naïve ☃', note => 'a:b' } ) or die 'no receipt';
    $stomp->subscribe( { destination => $queue, ack => 'client', 'activemq.prefetchSize' => 1 } );
    $stomp->ack( { frame => expect( $stomp, "\0\xff\0" ) } );
    expect( $stomp, 'naïve ☃', note => 'a:b' );
    $stomp->disconnect;
}

# Net::Stomp reads 8 KiB and then waits for the socket, so it hangs on the last record of
# a batch if TLS has more of it. Twenty messages at a time make batches of many sizes.
sub backlog {
    my $stomp = open_stomp();
    $stomp->subscribe( { destination => $queue, ack => 'client', 'activemq.prefetchSize' => 20 } );
    for my $n ( 1 .. 500 ) {
        my $frame = expect( $stomp, $n x $n );
        $stomp->ack( { frame => $frame } ) if $n % 20 == 0;
    }
    $stomp->disconnect;
}

sub durable {
    my $stomp = open_stomp(%client_id);
    $stomp->subscribe( \%durably );
    $stomp->disconnect;

    $stomp = open_stomp(%client_id);
    $stomp->send( { destination => $topic, body => 'kept' } );
    $stomp->subscribe( \%durably );
    $stomp->ack( { frame => expect( $stomp, 'kept' ) } );
    $stomp->unsubscribe( \%durably );
    $stomp->send( { destination => $topic, body => 'not kept' } );
    $stomp->subscribe( \%durably );
    $stomp->send( { destination => $topic, body => 'new' } );
    expect( $stomp, 'new' );
    $stomp->disconnect;
}

sub hasty {
    for ( 1 .. 100 ) {
        my $stomp = open_stomp(%client_id);
        $stomp->subscribe( \%durably );
        $stomp->send( { destination => $queue, body => 'parting' } );
        $stomp->disconnect;
    }
}

sub reconnect {
    my $stomp = open_stomp(%client_id);
    $stomp->subscribe( \%durably );
    $stomp->send( { destination => $cue, body => 'ready' } );

    # The read that meets the end returns nothing, and the next one reconnects.
    if ( my $frame = $stomp->receive_frame ) { die 'wanted the connection to end, got ', $frame->as_string }
    $stomp->ack( { frame => expect( $stomp, 'missed' ) } );
    $stomp->send( { destination => $queue, body => 'resumed' } );
    $stomp->disconnect;
}

sub transaction {
    my $stomp = open_stomp();
    $stomp->send_transactional( { destination => $queue, body => 'committed' } ) or die 'no receipt';
    $stomp->subscribe( { destination => $queue, ack => 'client' } );
    $stomp->ack( { frame => expect( $stomp, 'committed' ) } );
    $stomp->disconnect;
}

sub nack {
    my $stomp = open_stomp();
    $stomp->subscribe( { destination => $queue, ack => 'client' } );
    $stomp->send( { destination => $queue, body => 'again' } );
    $stomp->nack( { frame => expect( $stomp, 'again' ) } );
    $stomp->ack( { frame => expect( $stomp, 'again', redelivered => 'true' ) } );
    $stomp->disconnect;
}

sub request {
    my $stomp = open_stomp();
    $stomp->subscribe( { destination => '/temp-queue/replies' } );
    $stomp->send( { destination => $cue, body => 'ping', 'reply-to' => '/temp-queue/replies', 'correlation-id' => 42 } );
    expect( $stomp, 'pong', 'correlation-id' => 42 );
    $stomp->disconnect;
}

main->can( $ARGV[0] )->();
