<?php
// Installs the WordPress in the folder given, and fills it from the JSON file that $BLOG names.
define('WP_INSTALLING', true);
function wp_new_blog_notification() {}
require $argv[1] . '/wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';
require_once ABSPATH . 'wp-admin/includes/taxonomy.php';

$blog = json_decode(file_get_contents(getenv('BLOG')), true);
wp_install('Blog', 'owner', 'owner@example.org', true);
wp_delete_post(1, true);
wp_delete_post(2, true);
foreach ($blog['options'] as $name => $value) update_option($name, $value);
$wp_rewrite->set_permalink_structure('/%year%/%monthnum%/%postname%/');
delete_option('rewrite_rules');
$category = wp_create_category($blog['category']);
foreach ($blog['posts'] as $post) {
    $login = 'writer' . crc32($post['author']);
    $author = username_exists($login) ?: wp_insert_user([
        'user_login' => $login, 'user_pass' => wp_generate_password(), 'role' => 'author',
        'display_name' => $post['author'],
    ]);
    $id = wp_insert_post([
        'post_title' => $post['title'], 'post_name' => $post['slug'], 'post_date' => $post['time'],
        'post_content' => $post['html'], 'post_author' => $author, 'post_status' => 'publish',
        'post_category' => [$category],
    ]);
    wp_set_post_tags($id, $post['tags']);
}
