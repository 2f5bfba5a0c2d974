#!/bin/bash
# Makes the files in this folder, with ffmpeg, exiftool and jq. Each tells the longitude 116.4074 in several places.
# packets.json has where ffprobe finds the pictures and the sound in each video.
set -euo pipefail
cd "$(dirname "$0")"

place=+39.9042+116.4074/
subtitles=$(mktemp --suffix .srt)
trap 'rm "$subtitles"' EXIT
printf '1\n00:00:00,000 --> 00:00:00,200\nGPS %s\n\n2\n00:00:00,200 --> 00:00:00,400\nGPS %s\n' $place $place >"$subtitles"

record() {
  ffmpeg -v error -y -f lavfi -i testsrc=s=32x16:r=10:d=0.4 -f lavfi -i sine=r=8000:d=0.4 -i "$subtitles" \
    -map 0 -map 1 -map 2 -fflags +bitexact -flags +bitexact \
    -metadata location=$place -metadata title=$place -metadata:s:v title=$place "$@"
}
h264=(-c:v libx264 -pix_fmt yuv420p -bsf:v filter_units=remove_types=6 -c:s mov_text)
mp4=("${h264[@]}" -c:a aac -b:a 8k)
webm=(-c:v libvpx -c:a libopus -b:a 6k -c:s webvtt)

record "${mp4[@]}" -brand XAVC camera.mp4
record "${mp4[@]}" -movflags empty_moov -frag_duration 200000 fragments.mp4
record "${mp4[@]}" -movflags empty_moov+omit_tfhd_offset -frag_duration 200000 chained-fragments.mp4
record "${h264[@]}" -c:a pcm_u8 -ar 2000 -timecode 00:00:00:00 -movflags use_metadata_tags+faststart \
  -metadata com.apple.quicktime.location.ISO6709=$place phone.mov
record "${webm[@]}" tagged.webm
record "${webm[@]}" -live 1 -f webm - >live.webm
# Four entries of five bytes, in the first frame.
ffmpeg -v error -y -i camera.mp4 -map 0:v -map_metadata -1 -c copy -fflags +bitexact \
  -bsf:v "h264_metadata=sei_user_data=17ee8c60f84d11d98cd60800200c9a66+MDPM"$'\x04'"GPS 39.9042 116.4074" -f mp4 camcorder.m4v
ffmpeg -v error -y -f lavfi -i testsrc=s=32x16:r=10:d=0.3 animation.gif

shoot() {
  ffmpeg -v error -y -f lavfi -i "mandelbrot=s=400x300,noise=alls=$1" -frames:v 1 "${@:2}"
}
shoot 10 -pix_fmt yuvj420p -q:v 12 upright.jpg
shoot 10 -pix_fmt yuvj420p -q:v 4 turned-fine.jpg
shoot 30 -pix_fmt yuvj420p -q:v 12 turned-coarse.jpg
shoot 0 -s 80x60 -pix_fmt pal8 palette.png
shoot 0 -quality 20 lossy.webp

tag() {
  exiftool -q -overwrite_original "$@"
}
tag -XMP:GPSLongitude=116.4074 -XMP:City=$place -Comment=$place animation.gif camera.mp4 upright.jpg palette.png lossy.webp
tag -EXIF:GPSAreaInformation=$place ./*.jpg palette.png lossy.webp
tag -n -Orientation=6 turned-*.jpg

for video in *.mp4 *.mov *.webm; do
  ffprobe -v error -show_packets -of json "$video" | jq --arg name "$video" \
    '{($name): [.packets[] | select(.codec_type | IN("video", "audio")) | [.pos, .size | tonumber]]}'
done | jq -cs add >packets.json
